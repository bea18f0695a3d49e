//! Every other job, on synthetic and simulated data, most at two sizes a factor of ten apart.
//!
//! The files that it reads stay in `target/tmp`, where `benches/python_peers.py` times other readers on them.

mod common;

use std::fmt::Write;
use std::hint::black_box;
use std::path::PathBuf;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use emishield::design::{Next, Requirement, Wall};
use emishield::explain::Importance;
use emishield::io::MatlabNetwork;
use emishield::measurement::{Extraction, Law, MaterialFit, Sweep, TwoPort};
use emishield::mlp::{Activation, Algorithm};
use emishield::ndarray::{Array2, ShapeBuilder};
use emishield::physics::{Conductive, Itu, Layer, ReflectionMap, Stack};
use emishield::prelude::*;
use num_complex::Complex64;

/// Times `work` on what `setup` gives, which is made only if the benchmark is run.
fn time<I, O>(
    c: &mut Criterion,
    name: &str,
    setup: impl Fn() -> I,
    work: impl Fn(&I) -> emishield::Result<O>,
) {
    let ((group, name), mut input) = (name.split_once('/').unwrap(), None);
    c.benchmark_group(group).sampling_mode(SamplingMode::Flat).bench_function(name, |b| {
        let input = input.get_or_insert_with(&setup);
        b.iter(|| work(black_box(input)).unwrap());
    });
}

fn simulated(name: &str) -> Dataset {
    Table::read(format!("data/simulated/{name}.csv")).unwrap().dataset("se_db").unwrap()
}

fn scratch(name: &str, text: &str) -> PathBuf {
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&path, text).unwrap();
    path
}

fn training(c: &mut Criterion) {
    let base = Mlp::trainer().validation_share(0.0).epochs(20);
    for rows in [3_331, 33_331] {
        for (name, trainer) in [
            ("lm 5-13", base.clone().hidden([13])),
            ("lm 5-7-5-3 logsig", base.clone().hidden([7, 5, 3]).activations([Activation::Logsig])),
            ("br 5-13", base.clone().hidden([13]).algorithm(Algorithm::BayesianRegularization)),
            ("scg 5-130", base.clone().hidden([130]).algorithm(Algorithm::ScaledConjugateGradient)),
            ("rprop 5-130", base.clone().hidden([130]).algorithm(Algorithm::Rprop)),
            (
                "lm 5-13, validated",
                base.clone().hidden([13]).validation_share(0.15).max_failures(20),
            ),
        ] {
            time(
                c,
                &format!("20 epochs/{name}/{rows}"),
                || common::synthetic(rows, 5),
                |data| trainer.fit(data),
            );
        }
        time(
            c,
            &format!("ols/{rows}x45"),
            || common::synthetic(rows, 45),
            |data| Linear::trainer().fit(data),
        );
        time(
            c,
            &format!("leave-one-out/ols {rows}x5"),
            || common::synthetic(rows, 5),
            |data| CrossValidation::leave_one_out().run(&Linear::trainer(), data),
        );
    }
    time(c, "20 epochs/lm, textile categories", || simulated("textile"), |data| base.fit(data));
    time(
        c,
        "conformal/network, mortar",
        || simulated("mortar"),
        |data| Conformal::new(Mlp::trainer()).fit(data),
    );
    time(c, "slab/mortar", || simulated("mortar"), |data| Slab::trainer().fit(data));
    for rows in [100, 1_000, 10_000] {
        time(
            c,
            &format!("auto/{rows}x8"),
            || common::synthetic(rows, 8),
            |data| Auto::trainer().fit(data),
        );
    }
}

/// A model of the mortar, whose domain has joint checks, and 48,000 rows for it.
fn on_mortar<F: Fit>(learner: &F) -> (F::Model, Dataset) {
    let data = simulated("mortar");
    (
        learner.fit(&data).unwrap().model,
        data.select_rows(&(0..48_000).map(|row| row % 480).collect::<Vec<_>>()).unwrap(),
    )
}

fn answering<F: Fit<Model: Into<Model> + Clone>>(c: &mut Criterion, name: &str, learner: F) {
    let setup = || on_mortar(&learner);
    let wall = Requirement::new(20.0, "fibre_vol_pct")
        .band_hz(1e9..=6e9)
        .fix("thickness_mm", 20.0)
        .fix("water_cement", 0.4)
        .fix("sand_cement", 1.0)
        .fix("aspect_ratio", 625.0);
    time(c, &format!("{name}/48000 rows"), setup, |(model, data)| model.predict(&data.inputs()));
    time(c, &format!("{name}/48000 intervals"), setup, |(model, data)| {
        model.predict_intervals(&data.inputs(), 0.9)
    });
    time(c, &format!("{name}/one row"), setup, |(model, _)| {
        model.predict_one(&[0.7, 0.4, 1.0, 20.0, 625.0, 1.5])
    });
    time(c, &format!("{name}/one interval"), setup, |(model, _)| {
        model.predict_interval(&[0.7, 0.4, 1.0, 20.0, 625.0, 1.5], 0.9)
    });
    time(c, &format!("{name}/design"), setup, |(model, _)| wall.nearest(model));
    time(
        c,
        &format!("{name}/importance"),
        || (setup().0, simulated("mortar")),
        |(model, data)| Importance::of(model, data, 0),
    );
    time(
        c,
        &format!("{name}/to and from JSON"),
        || setup().0.into(),
        |model: &Model| Model::from_json(&model.to_json()),
    );
}

fn prediction(c: &mut Criterion) {
    answering(c, "linear model", Conformal::new(Linear::trainer()));
    answering(c, "network", Conformal::new(Mlp::trainer()));
    answering(c, "process", GaussianProcess::trainer());
    answering(c, "auto model, physical", Auto::trainer());
    answering(c, "auto model, blended", Auto::trainer().physical(false));
    let by_columns = || {
        let (model, data) = on_mortar(&Mlp::trainer());
        (model, Array2::from_shape_fn(data.inputs().dim().f(), |place| data.inputs()[place]))
    };
    time(c, "network/48000 rows, column-major", by_columns, |(model, rows)| model.predict(rows));
    let wide = || {
        let data = common::synthetic(48_000, 23);
        (Mlp::trainer().hidden([70]).epochs(0).fit(&data).unwrap().model, data)
    };
    time(c, "network/48000 rows, 23-70", wide, |(model, data)| model.extrapolate(&data.inputs()));
}

fn physics(c: &mut Criterion) {
    let mortar = Layer::slab(0.02, Conductive { permittivity: 9.0, conductivity_s_per_m: 0.4 });
    let stack = Stack::new([Layer::slab(0.1, Itu::CONCRETE), Layer::sheet(10.0), mortar.clone()]);
    let band = |points: u32| {
        (0..points)
            .map(|point| 1e9 + 9e9 * f64::from(point) / f64::from(points - 1))
            .collect::<Vec<_>>()
    };
    for points in [1_601, 16_001] {
        time(
            c,
            &format!("stack/{points} points"),
            || band(points),
            |hz| hz.iter().map(|&hz| stack.se_db(hz)).collect::<Result<Vec<_>, _>>(),
        );
        let sweep = || {
            Sweep::new(
                &band(points),
                &band(points)
                    .iter()
                    .map(|&hz| Stack::new([mortar.clone()]).se_db(hz).unwrap())
                    .collect::<Vec<_>>(),
            )
            .unwrap()
        };
        time(c, &format!("material/{points} points"), sweep, |sweep| {
            MaterialFit::new(Law::Conductive, 0.02).fit(sweep)
        });
    }
}

fn table(name: &str, rows: usize, cell: impl Fn(usize, f64) -> String, separator: char) -> PathBuf {
    let mut text = ["a", "b", "c", "d", "e", "f", "g\n"].join(&separator.to_string());
    for index in 0..7 * rows {
        text += &cell(index, 50.0 + 50.0 * common::uniform(4, index));
        text.push(if index % 7 == 6 { '\n' } else { separator });
    }
    scratch(&format!("{name}_{rows}.csv"), &text)
}

/// On a model of the 40 simulated mortars.
fn walls(c: &mut Criterion) {
    let model = || Auto::trainer().fit(&simulated("mortar")).unwrap().model;
    let blend = || Auto::trainer().physical(false).fit(&simulated("mortar")).unwrap().model;
    let usual = |own: Requirement| {
        own.band_hz(1e9..=6e9)
            .fix("water_cement", 0.4)
            .fix("sand_cement", 1.0)
            .fix("aspect_ratio", 625.0)
    };
    let slab =
        usual(Requirement::with_cost_of(20.0, ["fibre_vol_pct", "thickness_mm"], |[fibre, mm]| {
            (1.0 + fibre) * mm
        }));
    let strict = slab
        .clone()
        .angles_deg(0.0..=60.0)
        .tolerance("thickness_mm", 2.0)
        .tolerance("fibre_vol_pct", 0.05);
    let all_free = Requirement::new(25.0, "fibre_vol_pct").band_hz(1e9..=6e9);
    time(c, "wall/two free", model, |model| slab.solve(model));
    time(c, "wall/five free", model, |model| all_free.solve(model));
    time(c, "wall/five free, a blend", blend, |model| all_free.solve(model));
    time(c, "wall/angles and two tolerances", model, |model| strict.solve(model));

    let layers = || {
        Wall::layers()
            .learnt("mortar", model())
            .gap("gap", 0.0..=40.0)
            .mesh("mesh", 3.0..=10.0, 0.2..=0.2, 5.8e7)
            .build()
            .unwrap()
    };
    let cost = |[fibre, mm, pitch]: [f64; 3]| fibre * mm + 60.0 / pitch;
    let layered = usual(Requirement::with_cost_of(
        35.0,
        ["fibre_vol_pct", "mortar_thickness_mm", "mesh_pitch_mm"],
        cost,
    ))
    .angles_deg(0.0..=60.0);
    time(c, "wall/three layers, four free, angles", layers, |wall| layered.solve(wall));

    let trained = || (model(), simulated("mortar"));
    let meeting = Next::meeting(slab.clone()).count(6);
    time(c, "wall/next six, for a requirement", trained, |(model, data)| {
        meeting.suggest(model, data)
    });
    let meeting = Next::meeting(all_free.clone()).count(6);
    time(c, "wall/next six, five free", trained, |(model, data)| meeting.suggest(model, data));
    time(c, "wall/next six, for the highest", trained, |(model, data)| {
        Next::highest().count(6).suggest(model, data)
    });
}

/// A simulated 3 mm of a lossy magnetic material, in a coaxial line of 20 mm.
fn two_port_file(points: usize) -> PathBuf {
    let mut text = "Frequency (Hz)\tS1,1 Mag\tS1,1 Phase (°)\tS2,1 Mag\tS2,1 Phase (°)\tS1,2 Mag\tS1,2 Phase (°)\tS2,2 Mag\tS2,2 Phase (°)\n".to_owned();
    let [permittivity, permeability] = [Complex64::new(9.0, -2.0), Complex64::new(1.02, -0.01)];
    let at_face =
        ((permeability / permittivity).sqrt() - 1.0) / ((permeability / permittivity).sqrt() + 1.0);
    for point in 0..points {
        let hz = 1e9 + 17e9 * point as f64 / (points - 1) as f64;
        let pass = |metres: f64, index: Complex64| {
            (-Complex64::I * index * std::f64::consts::TAU * hz * metres / 299_792_458.0).exp()
        };
        let inside = pass(3e-3, (permittivity * permeability).sqrt());
        let echoes = 1.0 - (at_face * inside).powi(2);
        let reflection = at_face * (1.0 - inside * inside) / echoes;
        let transmission = inside * (1.0 - at_face * at_face) / echoes;
        write!(text, "{hz}").unwrap();
        for (part, (value, line_m)) in
            [(reflection, 10e-3), (transmission, 17e-3), (transmission, 17e-3), (reflection, 24e-3)]
                .into_iter()
                .enumerate()
        {
            let value =
                value * pass(line_m, Complex64::ONE) + 1e-3 * common::uniform(6, 4 * point + part);
            write!(text, "\t{:.8}\t{:.6}", value.norm(), value.arg().to_degrees()).unwrap();
        }
        text.push('\n');
    }
    scratch(&format!("two_port_{points}.txt"), &text)
}

fn materials(c: &mut Criterion) {
    let extraction = Extraction::new().thickness_m(3e-3).holder_m(20e-3);
    for points in [201, 1_601, 16_001] {
        let sweep = || TwoPort::read(two_port_file(points)).unwrap();
        time(
            c,
            &format!("material/read {points}"),
            || two_port_file(points),
            |path| TwoPort::read(path),
        );
        time(c, &format!("material/extract {points}"), sweep, |sweep| extraction.extract(sweep));
        let non_magnetic = extraction.clone().non_magnetic(true);
        time(c, &format!("material/extract {points}, non-magnetic"), sweep, |sweep| {
            non_magnetic.extract(sweep)
        });
    }
    for (points, thicknesses) in [(201, 101), (1_601, 1_001)] {
        let material = || {
            let material = extraction
                .clone()
                .non_magnetic(true)
                .extract(&TwoPort::read(two_port_file(points)).unwrap())
                .unwrap();
            (material.frequencies_hz(), material)
        };
        let thicknesses_m: Vec<_> = (0..thicknesses)
            .map(|step| 10e-3 * f64::from(step) / f64::from(thicknesses - 1))
            .collect();
        time(c, &format!("material/map {points} × {thicknesses}"), material, |(hz, material)| {
            ReflectionMap::new(material.clone(), &thicknesses_m, hz)
        });
    }
}

fn figures(c: &mut Criterion) {
    for rows in [10_000, 100_000] {
        time(
            c,
            &format!("figure/{rows} points"),
            || common::synthetic(rows, 2),
            |data| emishield::plot::against_input(data, "x1")?.to_svg(),
        );
    }
}

fn readers(c: &mut Criterion) {
    let short = |_, value: f64| format!("{value:.3}");
    let dataset = |path: &PathBuf| Table::read(path)?.select().dataset();
    for rows in [10_000, 100_000, 1_000_000] {
        time(
            c,
            &format!("table/short numbers/{rows}"),
            || table("short", rows, short, ','),
            |path| Table::read(path),
        );
    }
    time(c, "table/short numbers, to a dataset", || table("short", 1_000_000, short, ','), dataset);
    time(
        c,
        "table/17 digits",
        || table("long", 1_000_000, |_, value| value.to_string(), ','),
        |path| Table::read(path),
    );
    time(
        c,
        "table/decimal commas",
        || table("commas", 1_000_000, |i, value| short(i, value).replace('.', ","), ';'),
        |path| Table::read(path),
    );
    let labelled = |index: usize, value| {
        if index.is_multiple_of(7) { format!("M{}", index / 700) } else { short(index, value) }
    };
    time(
        c,
        "table/a text column",
        || table("text", 1_000_000, labelled, ','),
        |path| Table::read(path),
    );

    for points in [1_601, 16_001] {
        let file = || {
            let mut text = "# Hz S MA R 50\n".to_owned();
            for point in 0..points {
                write!(text, "{}", 1_000_000_000 + 250_000 * point).unwrap();
                (0..8).for_each(|k| {
                    write!(
                        text,
                        "\t{:.6e}",
                        (0.6 + 0.3 * common::uniform(5, 8 * point + k))
                            * if k % 2 == 0 { 1.0 } else { 180.0 }
                    )
                    .unwrap()
                });
                text.push('\n');
            }
            scratch(&format!("sweep_{points}.s2p"), &text)
        };
        time(c, &format!("touchstone/{points} points"), file, |path| Sweep::read(path));
    }
    time(
        c,
        "matlab/small file",
        || (),
        |()| MatlabNetwork::read("tests/fixtures/network_2024.m")?.output(1),
    );
}

criterion_group! { name = benches; config = common::criterion(); targets = training, prediction, physics, walls, materials, figures, readers }
criterion_main!(benches);
