//! Layered walls, their worst cases, and several properties at once.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use approx::assert_abs_diff_eq;
use emishield::ErrorKind::{Declined, InvalidSetting, OutOfReach, TooLarge};
use emishield::design::{Design, Next, Requirement, Wall};
use emishield::model::Domain;
use emishield::physics::{Conductive, Incidence, Itu, Layer, Relative, Stack};
use emishield::prelude::*;
use proptest::prelude::*;

use crate::support::*;

static MORTAR_MODEL: LazyLock<Slab> =
    LazyLock::new(|| Slab::trainer().fit(&dataset(MORTAR)).unwrap().model);

fn usual_mortar(requirement: Requirement) -> Requirement {
    requirement
        .band_hz(1e9..=6e9)
        .fix("water_cement", 0.4)
        .fix("sand_cement", 1.0)
        .fix("aspect_ratio", 625.0)
}

/// The SE of perfect wires in air, head on, by 100,000 terms of the Floquet sum.
fn floquet_db(pitch_m: f64, radius_m: f64, hz: f64) -> f64 {
    let share = pitch_m * hz / 299_792_458.0;
    let sum: f64 = (1..100_000)
        .map(f64::from)
        .map(|order| 1.0 / (order * order - share * share).sqrt() - 1.0 / order)
        .sum();
    let reactance = share * ((pitch_m / (TAU * radius_m)).ln() + sum);
    10.0 * (1.0 + 0.25 / (reactance * reactance)).log10()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_mesh_agrees_with_the_floquet_sum_wherever_it_answers(pitch in -3.5..-0.7f64, share in -3.0..-0.5f64, decades in 7.0..10.5f64) {
        let (pitch_m, hz) = (10f64.powf(pitch), 10f64.powf(decades));
        let radius_m = pitch_m * 10f64.powf(share);
        match Stack::new([Layer::mesh(pitch_m, radius_m, f64::INFINITY)]).se_db(hz) {
            Ok(se_db) => prop_assert!((se_db - floquet_db(pitch_m, radius_m, hz)).abs() < 0.01),
            Err(error) => prop_assert!(error.kind() == Declined && (radius_m > 0.1 * pitch_m || pitch_m * hz > 1.49e8)),
        }
    }
}

#[test]
fn a_mesh_has_its_reference_values_and_its_limits() {
    for (pitch_m, radius_m, hz, se_db) in
        [(2e-3, 0.05e-3, 1e9, 32.150), (10e-3, 0.25e-3, 2.4e9, 10.912), (50e-3, 1e-3, 0.9e9, 5.497)]
    {
        assert_abs_diff_eq!(
            Stack::new([Layer::mesh(pitch_m, radius_m, f64::INFINITY)]).se_db(hz).unwrap(),
            se_db,
            epsilon = 1e-3
        );
    }
    // At 10 Hz only the wires' resistance is left: a/(πr²σ) for a square.
    let as_sheet = Stack::new([Layer::sheet(2e-3 / (TAU / 2.0 * 1e-8 * 1e6))]).se_db(10.0).unwrap();
    assert_abs_diff_eq!(
        Stack::new([Layer::mesh(2e-3, 1e-4, 1e6)]).se_db(10.0).unwrap(),
        as_sheet,
        epsilon = 1e-3
    );
    let bars = Layer::mesh(0.1, 4e-3, 5e6);
    assert!(Stack::new([bars.clone()]).se_db(1e9).is_ok());
    assert_kind(
        Stack::new([Layer::slab(0.05, Itu::CONCRETE), bars]).se_db(1e9),
        Declined,
        "layer 2",
    );
}

/// A wall of physics alone, and all that is asked of it.
struct Trial {
    wall: Wall,
    stack: fn(&[f64]) -> Vec<Layer>,
    /// The range of each of the wall's inputs but the frequency.
    ranges: Vec<[f64; 2]>,
    cost: fn(&[f64]) -> f64,
    se_db: f64,
    band_hz: [f64; 2],
    angle_deg: f64,
    /// On the first input.
    tolerance: f64,
}

impl Trial {
    /// Whether a stack holds on a grid of so many frequencies, angles and values of the tolerance.
    fn holds(
        &self,
        row: &[f64],
        [frequencies, angles, offsets]: [usize; 3],
        slack_db: f64,
    ) -> bool {
        let steps =
            |range: [f64; 2], count| band(range, if range[0] < range[1] { count } else { 2 });
        steps([-self.tolerance, self.tolerance], offsets).into_iter().all(|offset| {
            let stack = Stack::new((self.stack)(&[&[row[0] + offset], &row[1..]].concat()));
            let waves = steps([0.0, self.angle_deg], angles)
                .into_iter()
                .rev()
                .flat_map(|angle_deg| [Incidence::Tm { angle_deg }, Incidence::Te { angle_deg }]);
            waves.map(|wave| stack.clone().incidence(wave)).all(|stack| {
                steps(self.band_hz, frequencies)
                    .into_iter()
                    .all(|hz| stack.se_db(hz).is_ok_and(|se_db| se_db >= self.se_db - slack_db))
            })
        })
    }

    /// The least cost on a dense grid, trying the cheapest first.
    fn brute_force(&self) -> f64 {
        let free = self.ranges.iter().filter(|[low, high]| low < high).count();
        let mut rows = vec![vec![]];
        for &range in &self.ranges {
            let values = if range[0] < range[1] {
                band(range, [2001, 161, 41][free - 1])
            } else {
                vec![range[0]]
            };
            rows = rows
                .iter()
                .flat_map(|row: &Vec<f64>| {
                    values.iter().map(move |&value| [&row[..], &[value]].concat())
                })
                .collect();
        }
        rows.sort_by(|a, b| (self.cost)(a).total_cmp(&(self.cost)(b)));
        (self.cost)(
            rows.iter()
                .find(|row| self.holds(row, [9, 2, 2], 0.0) && self.holds(row, [1025, 17, 5], 0.0))
                .unwrap(),
        )
    }

    fn design(&self) -> Design {
        let first = self.wall.schema().inputs()[0].name();
        let requirement = Requirement::with_cost(self.se_db, self.cost)
            .band_hz(self.band_hz[0]..=self.band_hz[1]);
        requirement
            .angles_deg(0.0..=self.angle_deg)
            .tolerance(first, self.tolerance)
            .solve(&self.wall)
            .unwrap()
    }
}

#[test]
fn designs_match_a_brute_force_search_and_hold_on_a_finer_grid() {
    const MORTAR: Conductive = Conductive { permittivity: 9.0, conductivity_s_per_m: 0.4 };
    const CERAMIC: Relative = Relative { real: 30.0, loss: 0.3 };
    let sheets = Wall::layers()
        .gap("before", 0.0..=0.0)
        .sheet("first", 2.0..=60.0)
        .gap("gap", 2.0..=200.0)
        .sheet("second", 2.0..=60.0);
    let trials = [
        Trial {
            wall: Wall::layers().slab("mortar", MORTAR, 10.0..=300.0).build().unwrap(),
            stack: |row| vec![Layer::slab(row[0] / 1e3, MORTAR)],
            ranges: vec![[10.0, 300.0]],
            cost: |row| row[0],
            se_db: 25.0,
            band_hz: [1e9, 6e9],
            angle_deg: 60.0,
            tolerance: 3.0,
        },
        // One frequency, a thickness that resonates inside its tolerance, and a cost that favours thick ones.
        Trial {
            wall: Wall::layers().slab("tile", CERAMIC, 2.0..=40.0).build().unwrap(),
            stack: |row| vec![Layer::slab(row[0] / 1e3, CERAMIC)],
            ranges: vec![[2.0, 40.0]],
            cost: |row| 1.0 + (row[0] - 22.8).abs() + 0.01 * row[0],
            se_db: 4.0,
            band_hz: [2.4e9, 2.4e9],
            angle_deg: 30.0,
            tolerance: 1.5,
        },
        Trial {
            wall: Wall::layers()
                .slab("concrete", Itu::CONCRETE, 20.0..=200.0)
                .mesh("mesh", 1.0..=12.0, 0.1..=0.1, 5.8e7)
                .build()
                .unwrap(),
            stack: |row| {
                vec![
                    Layer::slab(row[0] / 1e3, Itu::CONCRETE),
                    Layer::mesh(row[1] / 1e3, row[2] / 1e3, 5.8e7),
                ]
            },
            ranges: vec![[20.0, 200.0], [1.0, 12.0], [0.1, 0.1]],
            cost: |row| row[0] / 10.0 + 60.0 / row[1],
            se_db: 26.0,
            band_hz: [1e9, 4e9],
            angle_deg: 45.0,
            tolerance: 5.0,
        },
        Trial {
            wall: sheets.build().unwrap(),
            stack: |row| {
                vec![
                    Layer::sheet(row[1]),
                    Layer::slab(row[2] / 1e3, Relative::VACUUM),
                    Layer::sheet(row[3]),
                ]
            },
            ranges: vec![[0.0, 0.0], [2.0, 60.0], [2.0, 200.0], [2.0, 60.0]],
            cost: |row| 100.0 / row[1] + 140.0 / row[3] + 0.01 * row[2],
            se_db: 45.0,
            band_hz: [1e9, 6e9],
            angle_deg: 50.0,
            tolerance: 0.0,
        },
        // A gap so wide that it resonates in the band, wherever it is.
        Trial {
            wall: Wall::layers()
                .gap("before", 0.0..=0.0)
                .sheet("first", 0.5..=10.0)
                .gap("gap", 100.0..=200.0)
                .fixed(Layer::sheet(2.0))
                .build()
                .unwrap(),
            stack: |row| {
                vec![
                    Layer::sheet(row[1]),
                    Layer::slab(row[2] / 1e3, Relative::VACUUM),
                    Layer::sheet(2.0),
                ]
            },
            ranges: vec![[0.0, 0.0], [0.5, 10.0], [100.0, 200.0]],
            cost: |row| 10.0 / row[1] + 0.01 * row[2],
            se_db: 44.0,
            band_hz: [1e9, 6e9],
            angle_deg: 20.0,
            tolerance: 0.0,
        },
    ];
    for trial in trials {
        let design = trial.design();
        let least = trial.brute_force();
        println!("{:.4} of the brute-force cost; {}", design.cost / least, design.binding());
        assert!(design.cost < 1.01 * least, "{design}");
        assert!(
            trial.holds(&design.row, [20_491, 2, 2], 0.002)
                && trial.holds(&design.row, [257, 171, 9], 0.002),
            "{design}"
        );
    }
}

#[test]
fn a_wall_of_one_learnt_layer_is_its_model() {
    let wall = Wall::layers().learnt("mortar", MORTAR_MODEL.clone()).build().unwrap();
    let row = [0.7, 0.4, 1.0, 25.0, 625.0, 1.5];
    let [own, alone] = [&wall as &dyn Predict, &*MORTAR_MODEL]
        .map(|model| model.predict_interval(&row, 0.9).unwrap());
    assert_abs_diff_eq!(
        &[own.value, own.lower, own.upper][..],
        &[alone.value, alone.lower, alone.upper][..],
        epsilon = 1e-9
    );
    assert_eq!(wall.schema().inputs()[3].name(), "mortar_thickness_mm");
    assert_kind(wall.predict_one(&[9.0, 0.4, 1.0, 25.0, 625.0, 1.5]), Declined, "fibre_vol_pct");
}

#[test]
fn a_learnt_layers_uncertainty_reaches_the_walls_lower_bound() {
    let wall = Wall::layers()
        .learnt("mortar", MORTAR_MODEL.clone())
        .gap("gap", 0.0..=40.0)
        .mesh("mesh", 3.0..=10.0, 0.2..=0.2, 5.8e7)
        .build()
        .unwrap();
    let cost = |[fibre, mm, pitch]: [f64; 3]| fibre * mm + 60.0 / pitch;
    let requirement = usual_mortar(Requirement::with_cost_of(
        35.0,
        ["fibre_vol_pct", "mortar_thickness_mm", "mesh_pitch_mm"],
        cost,
    ));
    let design = requirement.clone().solve(&wall).unwrap();
    assert!(
        design.predicted_db > design.worst_db + 0.5
            && design.cost > requirement.without_margin().solve(&wall).unwrap().cost
    );

    // The law that made the simulated table.
    let value = |name| design.value(name).unwrap();
    let k = value("fibre_vol_pct") * 625.0 / 400.0;
    let mortar =
        Conductive { permittivity: 6.0 + 4.0 * k, conductivity_s_per_m: 0.02 + 1.2 * k.powf(1.3) };
    let built = Stack::new([
        Layer::slab(value("mortar_thickness_mm") / 1e3, mortar),
        Layer::slab(value("gap_thickness_mm") / 1e3, Relative::VACUUM),
        Layer::mesh(value("mesh_pitch_mm") / 1e3, 0.2e-3, 5.8e7),
    ]);
    let least = band([1e9, 6e9], 501)
        .into_iter()
        .map(|hz| built.se_db(hz).unwrap())
        .fold(f64::MAX, f64::min);
    assert!((35.0..38.0).contains(&least), "{least} dB from {design}");
}

#[test]
fn a_batch_for_a_wall_lies_on_both_sides_of_its_design() {
    let wall = Wall::layers()
        .learnt("mortar", MORTAR_MODEL.clone())
        .mesh("mesh", 3.0..=3.0, 0.2..=0.2, 5.8e7)
        .build()
        .unwrap();
    let requirement =
        usual_mortar(Requirement::new(40.0, "fibre_vol_pct")).fix("mortar_thickness_mm", 20.0);
    let designed = requirement.solve(&wall).unwrap().cost;
    let batch = Next::meeting(requirement).count(4).suggest(&wall, &dataset(MORTAR)).unwrap();
    let fibre = wall.schema().position("fibre_vol_pct").unwrap();
    let fibres: Vec<_> = batch.iter().map(|mix| mix.row[fibre]).collect();
    assert_eq!(fibres.len(), 4);
    assert!(
        fibres.iter().any(|&own| own < designed) && fibres.iter().any(|&own| own > designed),
        "{fibres:?} around {designed}"
    );
}

#[test]
fn the_report_names_the_case_that_binds() {
    let plain = usual_mortar(Requirement::new(25.0, "thickness_mm"))
        .fix("fibre_vol_pct", 1.5)
        .bound("thickness_mm", 5.0..=100.0);
    let strict = plain.clone().angles_deg(0.0..=60.0).tolerance("thickness_mm", 3.0);
    let design = strict.clone().solve(&*MORTAR_MODEL).unwrap();
    let binding = design.binding();
    assert_eq!(
        (binding.incidence, binding.as_built[0].1),
        (Incidence::Tm { angle_deg: 60.0 }, design.cost - 3.0)
    );
    assert!(design.cost > plain.solve(&*MORTAR_MODEL).unwrap().cost + 5.0);
    assert_eq!(
        serde_json::from_str::<Design>(&serde_json::to_string(&design).unwrap()).unwrap(),
        design
    );

    let design = strict.and_band_hz(4e9..=6e9, 50.0).solve(&*MORTAR_MODEL).unwrap();
    assert_eq!((design.required_db, design.binding().frequency_hz), (50.0, Some(4e9)));
    assert!(design.checks[0].worst > 26.0);
}

#[test]
fn a_model_without_physics_declines_an_angle_and_a_layer() {
    let model = Conformal::new(Linear::trainer()).fit(&dataset(MORTAR)).unwrap().model;
    let requirement = usual_mortar(Requirement::new(15.0, "fibre_vol_pct"));
    assert_kind(requirement.clone().angles_deg(0.0..=30.0).solve(&model), Declined, "no physics");
    assert!(requirement.clone().angles_deg(0.0..=0.0).solve(&model).is_ok());
    assert_kind(Wall::layers().learnt("core", model.clone()).build(), Declined, "core");

    assert_kind(requirement.clone().angles_deg(0.0..=90.0).solve(&model), InvalidSetting, "90");
    assert_kind(
        requirement.clone().tolerance("fibre_vol_pct", -1.0).solve(&model),
        InvalidSetting,
        "fibre_vol_pct",
    );
    assert_kind(requirement.tolerance("water_cement", 5.0).solve(&model), Declined, "water_cement");
    assert_kind(
        Wall::layers().gap("gap", 5.0..=f64::NAN).build(),
        InvalidSetting,
        "gap_thickness_mm",
    );
}

fn plane(inputs: &[(&str, [f64; 2], f64)], target: &str, intercept: f64) -> Linear {
    let schema = Schema::new(inputs.iter().map(|input| input.0), target).unwrap();
    let domain = Domain::new(inputs.iter().map(|(_, [low, high], _)| *low..=*high)).unwrap();
    Linear::new(schema, domain, intercept, inputs.iter().map(|input| input.2).collect()).unwrap()
}

#[test]
fn many_free_inputs_find_a_known_optimum_up_to_a_limit() {
    let cheapest = |count: usize| {
        let names: Vec<_> = (0..count).map(|input| format!("x{input}")).collect();
        let gain = |input: usize| 1.0 + input as f64 / count as f64;
        let inputs: Vec<_> =
            (0..count).map(|input| (names[input].as_str(), [0.0, 1.0], gain(input))).collect();
        // The fifth of the inputs that gain most must be full, and the others empty.
        let se_db = (count - count / 5..count).map(gain).sum();
        let requirement = Requirement::with_cost(se_db, |row| row.iter().sum()).without_margin();
        requirement
            .solve(&plane(&inputs, "se_db", 0.0))
            .map(|design| design.cost / (count / 5) as f64)
    };
    for (count, allowed) in [(10, 1.001), (30, 1.01), (100, 1.05)] {
        let ratio = cheapest(count).unwrap();
        println!("{count} free inputs: {ratio:.4} times the least cost");
        assert!((1.0 - 1e-9..allowed).contains(&ratio));
    }
    assert_kind(cheapest(101), TooLarge, "101 inputs are free");
}

#[test]
fn several_properties_are_met_together_or_their_clash_is_named() {
    let shield = plane(
        &[("fibre_pct", [0.0, 2.0], 10.0), ("thickness_mm", [10.0, 50.0], 0.5)],
        "se_db",
        0.0,
    );
    let strength = plane(
        &[("age_days", [7.0, 28.0], 0.5), ("Fibre (%)", [0.0, 3.0], -10.0)],
        "strength_mpa",
        36.0,
    );
    let mass = plane(&[("thickness_cm", [0.0, 9.0], 20.0)], "mass_kg_m2", 0.0);
    let requirement = Requirement::new(30.0, "thickness_mm")
        .without_margin()
        .and_at_least(40.0, strength.clone())
        .tolerance("fibre_pct", 0.1);
    // An input of one model alone could be a misspelling of a shared one.
    assert_kind(requirement.solve(&shield), InvalidSetting, "`age_days`");
    let requirement = requirement.bound("age_days", 7.0..=28.0);

    // 40 MPa at 28 days allows 1% as built, so 0.9% is drawn, and 0.8% must shield.
    let design = requirement.clone().and_at_most(100.0, mass.clone()).solve(&shield).unwrap();
    assert_abs_diff_eq!(&design.row[..], &[0.9, 44.0, 28.0][..], epsilon = 0.15);
    assert_abs_diff_eq!(design.checks[2].worst, 2.0 * design.row[1], epsilon = 1e-9);

    let error = requirement
        .clone()
        .and_at_most(100.0, mass.clone())
        .and_at_most(70.0, mass)
        .solve(&shield)
        .unwrap_err();
    let clash = error.to_string().split(';').next().unwrap().to_owned();
    assert!(
        error.kind() == OutOfReach
            && ["30 dB", "40 MPa", "70 kg"].iter().all(|limit| clash.contains(limit))
            && !clash.contains("100"),
        "{error}"
    );
    let apart = plane(&[("fibre_pct", [4.0, 6.0], 1.0)], "slump_mm", 0.0);
    assert_kind(requirement.and_at_least(1.0, apart).solve(&shield), InvalidSetting, "`fibre_pct`");
}

#[test]
fn each_property_keeps_the_margin_of_its_own_interval() {
    let rows: Vec<_> = (0..30).map(|row| [f64::from(row) / 10.0]).collect();
    let targets: Vec<_> = rows
        .iter()
        .enumerate()
        .map(|(row, [fibre])| 55.0 - 10.0 * fibre + 2.0 * gaussian(row))
        .collect();
    let data = Dataset::from_rows(
        Schema::new(["fibre_vol_pct"], "strength_mpa").unwrap(),
        &rows,
        &targets,
    )
    .unwrap();
    let strength = Linear::trainer().fit(&data).unwrap().model;
    let design = usual_mortar(Requirement::new(20.0, "thickness_mm"))
        .and_at_least(40.0, strength.clone())
        .solve(&*MORTAR_MODEL)
        .unwrap();
    // Two limits and two free inputs make three comparisons, so each limit holds with a chance of 0.95^(1/3).
    let interval = strength.predict_interval(&design.row[..1], 0.9).unwrap();
    let margin = 2.1212 / 1.6449 * (interval.value - interval.lower);
    assert_abs_diff_eq!(interval.value - margin, 40.0, epsilon = 0.05);
}

#[test]
fn a_trade_off_has_the_levels_that_can_be_reached() {
    let shield = plane(&[("fibre_pct", [0.0, 2.0], 10.0)], "se_db", 5.0);
    let requirement = Requirement::new(0.0, "fibre_pct").without_margin();
    let designs = requirement.trade_off(&shield, [30.0, 10.0, 20.0, 15.0]).unwrap();
    assert_abs_diff_eq!(
        &designs.iter().map(|design| design.cost).collect::<Vec<_>>()[..],
        &[0.5, 1.0, 1.5][..],
        epsilon = 2e-3
    );
    assert!(emishield::plot::trade_off(&designs).to_svg().unwrap().contains("Required SE (dB)"));
    assert_kind(requirement.trade_off(&shield, [40.0]), OutOfReach, "40 dB");
}
