//! The LM loop on NIST's nonlinear Statistical Reference Datasets.

use std::f64::consts::PI;

use super::Curve;

fn rational(b: &[f64], x: f64) -> f64 {
    let (above, below) = b.split_at(b.len() / 2 + 1);
    let horner = |c: &[f64]| c.iter().rev().fold(0.0, |sum, c| sum * x + c);
    horner(above) / (1.0 + x * horner(below))
}

fn model(name: &str, b: &[f64], inputs: &[f64]) -> f64 {
    let x = inputs[0];
    let wave = |period: f64, b: &[f64]| {
        b[0] * (2.0 * PI * x / period).cos() + b[1] * (2.0 * PI * x / period).sin()
    };
    let bell = |b: &[f64]| b[0] * (-((x - b[1]) / b[2]).powi(2)).exp();
    match name {
        "Bennett5" => b[0] * (b[1] + x).powf(-1.0 / b[2]),
        "BoxBOD" | "Misra1a" => b[0] * (1.0 - (-b[1] * x).exp()),
        "Chwirut1" | "Chwirut2" => (-b[0] * x).exp() / (b[1] + b[2] * x),
        "DanWood" => b[0] * x.powf(b[1]),
        "ENSO" => b[0] + wave(12.0, &b[1..]) + wave(b[3], &b[4..]) + wave(b[6], &b[7..]),
        "Eckerle4" => b[0] / b[1] * (-0.5 * ((x - b[2]) / b[1]).powi(2)).exp(),
        "Gauss1" | "Gauss2" | "Gauss3" => b[0] * (-b[1] * x).exp() + bell(&b[2..]) + bell(&b[5..]),
        "Hahn1" | "Kirby2" | "Thurber" => rational(b, x),
        "Lanczos1" | "Lanczos2" | "Lanczos3" => b.chunks(2).map(|b| b[0] * (-b[1] * x).exp()).sum(),
        "MGH09" => b[0] * (x * x + x * b[1]) / (x * x + x * b[2] + b[3]),
        "MGH10" => b[0] * (b[1] / (x + b[2])).exp(),
        "MGH17" => b[0] + b[1] * (-x * b[3]).exp() + b[2] * (-x * b[4]).exp(),
        "Misra1b" => b[0] * (1.0 - (1.0 + b[1] * x / 2.0).powi(-2)),
        "Misra1c" => b[0] * (1.0 - (1.0 + 2.0 * b[1] * x).powf(-0.5)),
        "Misra1d" => b[0] * b[1] * x / (1.0 + b[1] * x),
        "Nelson" => b[0] - b[1] * x * (-b[2] * inputs[1]).exp(),
        "Rat42" => b[0] / (1.0 + (b[1] - b[2] * x).exp()),
        "Rat43" => b[0] / (1.0 + (b[1] - b[2] * x).exp()).powf(1.0 / b[3]),
        "Roszman1" => b[0] - b[1] * x - (b[2] / (x - b[3])).atan() / PI,
        _ => panic!("no model for {name}"),
    }
}

fn numbers(line: &str) -> Vec<f64> {
    line.split_whitespace().filter_map(|word| word.parse().ok()).collect()
}

#[test]
#[ignore = "needs EMISHIELD_DATA"]
fn lm_solves_the_nist_problems_to_four_digits() {
    let folder =
        std::path::PathBuf::from(std::env::var("EMISHIELD_DATA").expect("EMISHIELD_DATA is set"));
    let (mut runs, mut missed) = (0, vec![]);
    for entry in std::fs::read_dir(folder.join("nist/nonlinear")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let text = std::fs::read_to_string(&path).unwrap();
        // Each parameter's line has two starts, the certified value and its standard deviation.
        let table: Vec<_> = text
            .lines()
            .filter(|line| line.trim_start().starts_with('b'))
            .map(numbers)
            .filter(|row| row.len() == 4)
            .collect();
        let data: Vec<_> =
            text.lines().skip(60).map(numbers).filter(|row| !row.is_empty()).collect();
        for start in 0..2 {
            let mut b: Vec<_> = table.iter().map(|row| row[start]).collect();
            let residuals = |b: &[f64], residuals: &mut [f64]| {
                for (residual, row) in residuals.iter_mut().zip(&data) {
                    *residual = model(name, b, &row[1..])
                        - if name == "Nelson" { row[0].ln() } else { row[0] };
                }
            };
            Curve::new(data.len(), 1e-12, residuals).fit(&mut b, 20_000);
            runs += 1;
            if !b.iter().zip(&table).all(|(b, row)| (b / row[2] - 1.0).abs() < 1e-4) {
                missed.push(format!("{name} from start {}", start + 1));
            }
        }
    }
    println!("missed: {missed:?}");
    assert_eq!(runs, 54);
    assert!(missed.len() <= 2, "{missed:?}");
}
