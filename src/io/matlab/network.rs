//! Following a `genFunction` file's statements from its input to its output.
//!
//! Every statement must be one that MATLAB writes, and must take the result of the one before. So an
//! edit by hand cannot be passed over, to give other numbers than MATLAB would.

use std::collections::HashMap;

use ndarray::{Array1, Array2};

use super::source::{Statement, matrix};
use super::{MatlabNetwork, Side};
use crate::Result;
use crate::error::{ensure, error};
use crate::mapping::MinMax;
use crate::mlp::{Activation, Layer};
use crate::util::{limits, text};

/// Statements that only arrange samples and time steps.
const PLUMBING: &[&str] = &[
    "end",
    "else",
    "isCellX=iscell(X)",
    "if~isCellX",
    "X={X}",
    "if~isempty(X)",
    "Q=0",
    "Y=cell(1,TS)",
    "forts=1:TS",
    "Y=cell2mat(Y)",
];
const PLUMBING_STARTS: &[&str] = &["Q=size(", "TS=size(", "Xf=cell(", "Af=cell("];
/// The bodies that MATLAB gives the functions that a network may use.
const HELPERS: &[(&str, &str)] = &[
    ("tansig_apply", "a=2./(1+exp(-2*n))-1"),
    ("logsig_apply", "a=1./(1+exp(-n))"),
    (
        "mapminmax_apply",
        "y=bsxfun(@minus,x,settings_xoffset)y=bsxfun(@times,y,settings_gain)y=bsxfun(@plus,y,settings_ymin)",
    ),
    (
        "mapminmax_reverse",
        "x=bsxfun(@minus,y,settings_ymin)x=bsxfun(@rdivide,x,settings_gain)x=bsxfun(@plus,x,settings_xoffset)",
    ),
];

#[derive(Default)]
struct Walk<'a> {
    constants: HashMap<String, (usize, &'a str)>,
    /// The variable that holds the latest result.
    current: Option<String>,
    inputs: Side,
    layers: Vec<Layer>,
    outputs: Side,
}

pub(super) fn follow(statements: &[Statement]) -> Result<MatlabNetwork> {
    let is_function = |statement: &Statement| statement.text.starts_with("function");
    let mut functions = statements.chunk_by(|_, next| !is_function(next));
    let main = functions.next().unwrap_or_default();
    for statement in main {
        let name = statement.text.split(['=', '.']).next().unwrap_or_default().trim();
        ensure!(
            !["Xd1", "xd1", "Ad1", "Ad2", "ad1", "ad2", "tapdelay1"].contains(&name),
            Unsupported,
            "line {}: tap delays are not supported",
            statement.line
        );
        ensure!(
            !["IW1_2", "x2_step1", "x2_step1_xoffset"].contains(&name),
            Unsupported,
            "line {}: a second input (`{name}`) is not supported",
            statement.line
        );
    }
    let mut walk = Walk::default();
    for statement in main.iter().filter(|statement| !is_function(statement)) {
        walk.step(statement).map_err(|error| error.at(format_args!("line {}", statement.line)))?;
    }
    ensure!(
        !walk.layers.is_empty(),
        InvalidData,
        "there is no layer such as `a1 = tansig_apply(...)`; is this a file from `genFunction`?"
    );
    let result =
        walk.current.as_deref().and_then(|name| name.split('{').next()).unwrap_or_default();
    let signature = main.first().filter(|first| is_function(first)).map(Statement::code);
    let returns = |signature: &String| {
        signature["function".len()..].trim_start_matches('[').split([',', ']', '=']).next()
            == Some(result)
    };
    ensure!(
        signature.as_ref().is_none_or(returns),
        InvalidData,
        "the function never returns its last result, {}; is the file cut off?",
        text::quoted(result)
    );

    for function in functions {
        let (header, body): (_, String) = (
            function[0].code(),
            function[1..].iter().map(Statement::code).filter(|code| code != "end").collect(),
        );
        let edited = HELPERS.iter().find(|(name, known)| {
            header.contains(&format!("={name}("))
                && body.replace("settings.", "settings_") != *known
        });
        if let Some((name, _)) = edited {
            return Err(error!(
                Unsupported,
                "line {}: `{name}` is not as MATLAB writes it", function[0].line
            ));
        }
    }
    Ok(MatlabNetwork { inputs: walk.inputs, layers: walk.layers, outputs: walk.outputs })
}

/// `name(first,second,…)` as its name and its arguments.
fn call(code: &str) -> Option<(&str, &str)> {
    let (name, rest) = code.split_once('(')?;
    Some((name, rest.strip_suffix(')')?))
        .filter(|_| name.ends_with("_apply") || name.ends_with("_reverse"))
}

impl<'a> Walk<'a> {
    fn step(&mut self, statement: &'a Statement) -> Result<()> {
        let (name, value) = statement.text.split_once('=').unwrap_or_default();
        let name: String = name.split_whitespace().collect();
        let numbered = |prefix| {
            name.strip_prefix(prefix)
                .is_some_and(|rest: &str| rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        if ["b", "IW", "LW", "x1_step", "y1_step"].into_iter().any(numbered) {
            ensure!(
                !name.contains('('),
                Unsupported,
                "{} changes part of a constant",
                text::quoted(&name)
            );
            let repeated = self.constants.insert(name.replace('.', "_"), (statement.line, value));
            ensure!(repeated.is_none(), Unsupported, "{} is set twice", text::quoted(&name));
            return Ok(());
        }
        let code = statement.code();
        let value = code.split_once('=').unwrap_or_default().1;
        let is_sizing = PLUMBING_STARTS.iter().any(|start| code.starts_with(start));
        if PLUMBING.contains(&&*code) || is_sizing || value.strip_suffix('\'') == Some(&name) {
            return Ok(());
        }
        let unknown = || {
            error!(
                Unsupported,
                "{} is not a step that `genFunction` writes for a feed-forward network",
                text::quoted(&statement.text)
            )
        };
        let understood = match call(value) {
            Some(("tansig_apply", net)) => self.layer(net, Activation::Tansig)?,
            Some(("logsig_apply", net)) => self.layer(net, Activation::Logsig)?,
            Some(("purelin_apply", net)) => self.layer(net, Activation::Linear)?,
            Some((function, arguments)) => self.process(function, arguments)?,
            None => {
                self.current.as_deref() == Some(value) || self.layer(value, Activation::Linear)?
            }
        };
        self.current = Some(name);
        understood.then_some(()).ok_or_else(unknown)
    }

    fn takes_current(&self, argument: &str) -> bool {
        let is_plain = argument == "X{1,ts}"
            || argument.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        self.current.as_deref().map_or(is_plain, |current| current == argument)
    }

    /// Adds the layer `repmat(b,1,Q) + W*a`, if that is what `net` says.
    fn layer(&mut self, net: &str, activation: Activation) -> Result<bool> {
        let number = self.layers.len() + 1;
        let biases = format!("b{number}");
        let weights =
            if number == 1 { "IW1_1".to_owned() } else { format!("LW{number}_{}", number - 1) };
        let biased = net
            .strip_prefix(&format!("repmat({biases},1,Q)+"))
            .or_else(|| net.strip_prefix(&format!("{biases}+")));
        let input = biased.unwrap_or(net).strip_prefix(&format!("{weights}*"));
        if !input.is_some_and(|input| self.takes_current(input)) || self.outputs != Side::default()
        {
            return Ok(false);
        }
        let matrix = self.constant(&weights)?;
        let values: Array1<f64> = if biased.is_some() {
            self.constant(&biases)?.into_iter().collect()
        } else {
            Array1::zeros(matrix.nrows())
        };
        ensure!(
            values.len() == matrix.nrows(),
            InvalidData,
            "`{weights}` has {} rows, and `{biases}` has {} values",
            matrix.nrows(),
            values.len()
        );
        self.layers.push(Layer { weights: matrix, biases: values, activation });
        Ok(true)
    }

    /// Adds a step of the processing of the inputs or the outputs.
    fn process(&mut self, function: &str, arguments: &str) -> Result<bool> {
        let (kind, direction) = function.rsplit_once('_').unwrap_or_default();
        ensure!(
            ["mapminmax", "removeconstantrows"].contains(&kind),
            Unsupported,
            "the function {} is not supported",
            text::quoted(kind)
        );
        let is_input = direction == "apply";
        let prefix = if is_input { "x1_step" } else { "y1_step" };
        let Some((argument, settings)) = arguments.split_once(&format!(",{prefix}")) else {
            return Ok(false);
        };
        let step = format!("{prefix}{}", settings.split(['_', ',']).next().unwrap_or_default());
        let side = if is_input { &self.inputs } else { &self.outputs };
        // Constant rows are removed before the mapping, and put back after it.
        let in_order = if kind == "mapminmax" {
            side.mappings.is_none() && (is_input || side.kept.is_none())
        } else {
            side.kept.is_none() && !(is_input && side.mappings.is_some())
        };
        if !(self.takes_current(argument) && is_input == self.layers.is_empty() && in_order) {
            return Ok(false);
        }
        let mut side = side.clone();
        if kind == "mapminmax" {
            side.mappings = Some(self.mappings(&step)?);
        } else {
            side.kept = Some(self.kept(&step)?);
        }
        *(if is_input { &mut self.inputs } else { &mut self.outputs }) = side;
        Ok(true)
    }

    fn mappings(&self, step: &str) -> Result<Vec<MinMax>> {
        let [offsets, gains, least] =
            ["xoffset", "gain", "ymin"].map(|field| self.constant(&format!("{step}_{field}")));
        let offsets = offsets?;
        let gains = gains?;
        let least = least?;
        ensure!(
            offsets.len() == gains.len() && least.len() == 1,
            InvalidData,
            "`{step}` needs as many gains as offsets, and one ymin"
        );
        // The file does not give ymax, which is 1 unless it was changed.
        let least = least[[0, 0]];
        let width = if least < 1.0 { 1.0 - least } else { 2.0 };
        let mapping = |(&offset, gain): (&f64, &f64)| {
            // Going back from the rounded end keeps the gain exact when the offset dwarfs the range.
            let end = offset + width / gain;
            MinMax::new(offset..=end, least..=least + (end - offset) * gain).map_err(|_| {
                error!(InvalidData, "`{step}` has a gain of {gain}, which maps no range")
            })
        };
        offsets.iter().zip(&gains).map(mapping).collect()
    }

    fn kept(&self, step: &str) -> Result<(usize, Vec<usize>)> {
        let numbers = self.constant(&format!("{step}_keep"))?;
        let stated = self.constant(&format!("{step}_xrows")).map_or(0.0, |rows| rows[[0, 0]]);
        let count = numbers.iter().copied().fold(stated, f64::max);
        ensure!(
            count < limits::COLUMNS as f64,
            TooLarge,
            "`{step}` has {count} rows, more than the limit of {}",
            limits::COLUMNS - 1
        );
        ensure!(
            numbers.iter().all(|number| *number >= 1.0 && number.fract() == 0.0),
            InvalidData,
            "`{step}.keep` must list whole numbers from 1"
        );
        Ok((count as usize, numbers.iter().map(|&number| number as usize - 1).collect()))
    }

    fn constant(&self, name: &str) -> Result<Array2<f64>> {
        let (line, value) = self
            .constants
            .get(name)
            .ok_or_else(|| error!(InvalidData, "{} is never set", text::quoted(name)))?;
        matrix(value).ok_or_else(|| error!(Unsupported, "{}, on line {line}, is an expression or has uneven rows, and only plain numbers are read", text::quoted(name)))
    }
}
