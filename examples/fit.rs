//! Trains a model on a table, reports on it and saves it.

mod common;

use std::fmt::Display;
use std::io::{Write, stdout};
use std::path::PathBuf;
use std::time::Instant;

use clap::{Parser, ValueEnum};
use emishield::dataset::Split;
use emishield::explain::{Importance, PartialDependence};
use emishield::metrics::{Comparison, Scores};
use emishield::mlp::{Activation, Algorithm, MlpTrainer};
use emishield::physics::Fixture;
use emishield::plot::{self, Figure};
use emishield::{Error, ErrorKind, Result, prelude::*};
use serde_json::{Value, json};

/// Trains a model on a table, reports on it and saves it.
#[derive(Parser)]
struct Args {
    /// The learner [default: auto, or mlp if a network's option is given]
    #[arg(long, value_enum)]
    model: Option<Kind>,
    /// Training, validation and test shares of the mixes [default: 100,0,0 for auto, else 70,15,15]
    #[arg(long, value_name = "70,15,15", value_parser = shares)]
    split: Option<[f64; 3]>,
    /// The seed of the split and the weights
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Where to write the model
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// A folder for the figures
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
    /// Print one JSON object instead of the report
    #[arg(long)]
    json: bool,
    /// Give a network conformal intervals too, at the cost of ten more fits
    #[arg(long)]
    intervals: bool,
    /// Keep the slab formula out of auto
    #[arg(long)]
    no_physics: bool,
    #[command(flatten)]
    network: Network,
    #[command(flatten)]
    data: common::Data,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "A network")]
struct Network {
    /// Neurons in each hidden layer [default: 10]
    #[arg(long, value_name = "10[,5]", value_delimiter = ',')]
    hidden: Option<Vec<usize>>,
    /// [default: tansig]
    #[arg(long, value_parser = ["tansig", "logsig"])]
    activation: Option<String>,
    /// [default: lm]
    #[arg(long, value_parser = ["lm", "br", "scg", "rprop"])]
    trainer: Option<String>,
    /// [default: 1000]
    #[arg(long)]
    epochs: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    Linear,
    Mlp,
    Auto,
    Slab,
    Gp,
}

fn shares(text: &str) -> Result<[f64; 3], String> {
    let shares: Vec<f64> = text
        .split(',')
        .map(|share| share.trim().parse().map_err(|_| format!("`{share}` is not a number")))
        .collect::<Result<_, _>>()?;
    shares.try_into().map_err(|_| "give three shares, such as 70,15,15".to_owned())
}

impl Network {
    fn trainer(&self, seed: u64) -> MlpTrainer {
        let algorithm = match self.trainer.as_deref() {
            Some("br") => Algorithm::BayesianRegularization,
            Some("scg") => Algorithm::ScaledConjugateGradient,
            Some("rprop") => Algorithm::Rprop,
            _ => Algorithm::LevenbergMarquardt,
        };
        let activation = if self.activation.as_deref() == Some("logsig") {
            Activation::Logsig
        } else {
            Activation::Tansig
        };
        Mlp::trainer()
            .hidden(self.hidden.clone().unwrap_or(vec![10]))
            .activations([activation])
            .algorithm(algorithm)
            .epochs(self.epochs.unwrap_or(1000))
            .seed(seed)
    }
}

/// A trained model with its report, as text, as JSON and as figures.
struct Outcome {
    model: Model,
    text: String,
    json: Value,
    figures: Vec<(String, Figure)>,
}

fn outcome<M: Into<Model>, R: Display + serde::Serialize>(
    Fitted { model, report }: Fitted<M, R>,
) -> Outcome {
    Outcome {
        model: model.into(),
        text: report.to_string(),
        json: json!({ "report": report }),
        figures: vec![],
    }
}

impl Args {
    /// Intervals come `by_default` only where there are enough mixes for 90%.
    fn fit<F: Fit<Model: Into<Model>, Report: Display + serde::Serialize>>(
        &self,
        learner: F,
        data: &Dataset,
        by_default: bool,
    ) -> Result<Outcome> {
        if self.intervals || (by_default && data.summary().mixes >= 9) {
            return Conformal::new(learner).seed(self.seed).fit(data).map(outcome);
        }
        learner.fit(data).map(outcome)
    }

    fn train(&self, kind: Kind, split: &Split) -> Result<Outcome> {
        let train = &split.train;
        let target = split.train.schema().target();
        Ok(match kind {
            Kind::Slab => self.fit(Slab::trainer().seed(self.seed), train, false)?,
            Kind::Gp => self.fit(GaussianProcess::trainer().seed(self.seed), train, false)?,
            Kind::Mlp if self.intervals => {
                self.fit(self.network.trainer(self.seed), train, true)?
            }
            Kind::Mlp => {
                let fitted = self.network.trainer(self.seed).fit_split(split)?;
                Outcome {
                    figures: vec![("training".to_owned(), plot::training(&fitted.report, target))],
                    ..outcome(fitted)
                }
            }
            Kind::Linear => {
                let report = Linear::trainer().fit(train)?.report;
                let mut outcome =
                    self.fit(Linear::trainer(), train, !report.rows_are_independent)?;
                outcome.json["coefficients"] =
                    report.coefficients().iter().map(|coefficient| coefficient.estimate).collect();
                outcome
            }
            Kind::Auto => {
                let fitted = Auto::trainer()
                    .physical(!self.no_physics)
                    .seed(self.seed)
                    .watch(common::progress_bar())
                    .fit(train)?;
                let held_out = Comparison {
                    observed: &fitted.report.observed,
                    predicted: &fitted.report.predicted,
                };
                Outcome {
                    figures: vec![(
                        "held_out".to_owned(),
                        plot::agreement(target, [("cross-validated", held_out)])?,
                    )],
                    ..outcome(fitted)
                }
            }
        })
    }

    fn run(&self) -> Result<()> {
        let kind = self.model.unwrap_or(if self.network == Network::default() {
            Kind::Auto
        } else {
            Kind::Mlp
        });
        let (rows, data) = self.data.load(common::MORTAR)?;
        if self.save.as_ref().is_some_and(|path| self.data.is_at(path)) {
            return Err(Error::new(
                ErrorKind::InvalidSetting,
                "--save would replace the table itself",
            ));
        }
        let [train, validation, test] = self.split.unwrap_or(if kind == Kind::Auto {
            [100.0, 0.0, 0.0]
        } else {
            [70.0, 15.0, 15.0]
        });
        let split = Splitter::new(train, validation, test).seed(self.seed).split(&data)?;
        let started = Instant::now();
        let Outcome { model, text, mut json, mut figures } = self.train(kind, &split)?;
        json["train_seconds"] = started.elapsed().as_secs_f64().into();
        self.save.iter().try_for_each(|path| model.save(path))?;

        let mut scores = split
            .parts()
            .map(|(name, part)| Ok((name, model.score(part)?)))
            .collect::<Result<Vec<_>>>()?;
        if kind != Kind::Linear {
            // One network can lose to a plane, so its test score never stands alone.
            scores.extend(
                Linear::trainer()
                    .fit(&split.train)
                    .and_then(|plane| plane.model.score(&split.test))
                    .map(|plane| ("test, by least squares", plane)),
            );
        }
        if let Some(folder) = &self.plots {
            figures.push(("agreement".to_owned(), plot::split_agreement(&model, &split)?));
            figures.extend(
                Importance::of(&model, &split.test, self.seed)
                    .map(|importance| ("importance".to_owned(), plot::importance(&importance))),
            );
            for (number, input) in (1..).zip(data.schema().inputs()) {
                figures
                    .push((format!("input_{number}"), plot::against_input(&data, input.name())?));
                figures.push((
                    format!("dependence_{number}"),
                    plot::dependence(&PartialDependence::of(&model, &data, input.name())?),
                ));
            }
            common::save_figures(folder, figures, &self.data.origin())?;
        }

        if self.json {
            if kind == Kind::Mlp {
                json["epochs"] = json["report"]
                    .get("epochs")
                    .unwrap_or(&json["report"]["training"]["epochs"])
                    .clone();
            }
            (json["rows"], json["data"], json["summary"]) =
                (rows.into(), self.data.origin().into(), json!(data.summary()));
            json["scores"] = scores.iter().map(|(name, scores)| (*name, json!(scores))).collect();
            writeln!(stdout(), "{json}")?;
            return Ok(());
        }
        writeln!(
            stdout(),
            "{}\n{}\n{text}\n{}",
            self.data.origin(),
            data.summary(),
            Scores::table(scores)
        )?;
        let (part, shown) =
            if split.test.is_empty() { ("training", &split.train) } else { ("test", &split.test) };
        let row = shown.inputs().row(0).to_vec();
        let answer = model
            .predict_interval(&row, 0.9)
            .map(|interval| format!("{interval} at 90%"))
            .or_else(|_| model.predict_one(&row).map(|value| format!("{value:.2}")));
        let in_a_guide = matches!(data.fixture(), Fixture::Waveguide { .. });
        let [measured, wall] =
            if in_a_guide { [" in the waveguide", " for a wall in free space"] } else { [""; 2] };
        writeln!(
            stdout(),
            "First {part} row: observed {}{measured}, predicted {}{wall}",
            shown.targets()[0],
            answer.unwrap_or_else(|reason| format!("nothing, as {reason}"))
        )?;
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    let args = Args::parse();
    if args.model.is_some_and(|kind| kind != Kind::Mlp) && args.network != Network::default() {
        clap::Error::raw(
            clap::error::ErrorKind::ArgumentConflict,
            "a network's options need --model mlp\n",
        )
        .exit();
    }
    common::exit(args.run())
}
