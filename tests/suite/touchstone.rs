use approx::{assert_abs_diff_eq, assert_relative_eq};
use emishield::io::{Table, Touchstone};
use emishield::measurement::{Extraction, Quantity, Sweep};
use emishield::physics::Fixture;
use emishield::{ErrorKind, prelude::*};

use crate::support::*;

const ROW: &str = "1 0.9 0 0.01 0 0.1 0 0.9 0";

fn forward(text: &str) -> emishield::Result<Vec<(f64, f64)>> {
    Ok(Touchstone::parse(text)?
        .sweep(1, 2)?
        .points()
        .iter()
        .map(|point| (point.frequency_hz, point.se_db))
        .collect())
}

#[test]
fn option_lines_are_read_as_instruments_write_them() {
    for options in [
        "# GHz S MA R 50",
        "#",
        "  # ghz s ma r 50.0",
        "# GHz S MA R (10+10j)\n# Hz S RI",
        "# R 75 MA S GHz",
        "#\tGHz\tS\tMA\tR50 ! note",
    ] {
        assert_eq!(forward(&format!("{options}\n{ROW}")).unwrap(), [(1e9, 40.0)], "{options}");
    }
    assert_eq!(forward("  #MHz S dB R 50\r1 0 0 -33,5 0 -33,5 0 0 0\r").unwrap(), [(1e6, 33.5)]);
    assert_fails(forward(&format!("# GHz S XY R 50\n{ROW}")), &["line 1", "`XY`"]);
    assert_fails(forward(ROW), &["line 1", "option line"]);
}

#[test]
fn files_are_read_in_any_encoding_and_case() {
    let (folder, text) = (tempfile::tempdir().unwrap(), format!("# GHz S MA R 50\r\n{ROW}\r\n"));
    let utf_16: Vec<_> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes) in [
        ("a.S2P", format!("\u{feff}{text}").into_bytes()),
        ("b.s2p", [b"! caf\xe9\n", text.as_bytes()].concat()),
        ("c.txt", utf_16),
    ] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        assert_eq!(Sweep::read(folder.path().join(name)).unwrap().least().se_db, 40.0, "{name}");
    }
    assert_fails(Sweep::read(folder.path().join("missing.s2p")), &["missing.s2p"]);
}

#[test]
fn version_2_follows_its_keywords() {
    let file = |keywords: &str, data: &str| {
        format!("[Version] 2.0\n# GHz S MA R 50\n{keywords}\n[Network Data]\n{data}\n[End]\n")
    };
    assert_eq!(
        forward(&file("[Number of Ports] 2\n[Two-Port Data Order] 12_21", ROW)).unwrap(),
        [(1e9, 20.0)]
    );
    assert_eq!(
        forward(&file(
            "[Number of Ports] 2\n[Two-Port Data Order] 21_12\n[Reference]\n50\n75",
            ROW
        ))
        .unwrap(),
        [(1e9, 40.0)]
    );
    assert_fails(forward(&file("[Number of Ports] 2", ROW)), &["Two-Port Data Order"]);
    assert_fails(
        forward(&file(
            "[Number of Ports] 2\n[Two-Port Data Order] 12_21\n[Number of Frequencies] 2",
            ROW,
        )),
        &["is 2, and there are 1"],
    );
    assert_fails(forward(&file("[Number of Ports] 99999999999", ROW)), &["limit of 256"]);
    assert_fails(
        forward(&file("[Number of Ports] 2\n[Mixed-Mode Order] D1,2 C1,2", ROW)),
        &["mixed-mode"],
    );
    // S21, S31 and S32 are 20, 40 and 60 dB down.
    for (format, data) in [
        ("Lower", "1 .9 0\n.1 0 .9 0\n.01 0 .001 0 .9 0"),
        ("Upper", "1 .9 0 .1 0 .01 0\n.9 0 .001 0\n.9 0"),
    ] {
        let network = Touchstone::parse(&file(
            &format!("[Number of Ports] 3\n[Matrix Format] {format}"),
            data,
        ))
        .unwrap();
        assert_eq!(
            [(1, 2), (3, 1), (2, 3)].map(|(from, to)| network
                .sweep(from, to)
                .unwrap()
                .least()
                .se_db),
            [20.0, 40.0, 60.0]
        );
    }
}

#[test]
fn a_forward_only_sweep_has_no_reverse() {
    for data in ["# GHz S RI\n1 0.9 0 0.01 0 0 0 0 0", "# GHz S DB\n1 -1 5 -40 7 0 0 0 0"] {
        let network = Touchstone::parse(data).unwrap();
        assert_eq!(network.sweep(1, 2).unwrap().least().se_db, 40.0);
        assert_fails(network.sweep(2, 1), &["S12 was not measured"]);
        assert_fails(network.sweep(1, 3), &["from 1 to 2"]);
    }
}

#[test]
fn noise_is_skipped_and_no_row_is_lost() {
    let rows =
        |ghz: &[u8]| ghz.iter().map(|ghz| format!("{ghz}{}\n", &ROW[1..])).collect::<String>();
    assert_eq!(
        forward(&format!("#\n{}1 0.5 0.1 30 0.2\n2 0.6 0.1 31 0.2", rows(&[1, 2]))).unwrap().len(),
        2
    );
    assert_eq!(
        forward(&format!("#\n{}", rows(&[1, 3, 2]))).unwrap(),
        [(1e9, 40.0), (2e9, 40.0), (3e9, 40.0)]
    );
    assert_fails(forward(&format!("#\n{}3 0.9 0 0.01 0", rows(&[1, 2]))), &["line 4", "cut off"]);
    assert_fails(
        forward(&format!("#\n{}2 0.9 0 0.01 0\n{}", rows(&[1]), rows(&[3]))),
        &["line 3", "cut off"],
    );
    assert_fails(forward("#\n1 0.9 0 0.0l 0 0.1 0 0.9 0"), &["line 2", "`0.0l`"]);
}

#[test]
fn other_parameters_and_one_port_are_refused_by_name() {
    for parameter in ["Y", "Z", "H", "G"] {
        assert_fails(
            forward(&format!("# GHz {parameter} MA R 50\n{ROW}")),
            &[&format!("{parameter}-parameters")],
        );
    }
    assert_fails(forward("#\n1 0.9 0\n2 0.9 0\n3 0.9 0"), &["one-port"]);
}

#[test]
fn magnitudes_are_interpolated() {
    let sweep = Touchstone::parse("#\n1 .9 0 .1 0 .1 0 .9 0\n2 .9 0 .1 180 .1 180 .9 0")
        .unwrap()
        .sweep(1, 2)
        .unwrap();
    assert_abs_diff_eq!(sweep.at(1.5e9).unwrap().se_db, 20.0, epsilon = 1e-12);
}

#[test]
fn each_makers_filler_is_not_measured() {
    for (format, measured, filler) in [
        ("DB", "-20 10", "-200 0"),
        ("DB", "-20 10", "-2.000000e+002 45"),
        ("DB", "-20 10", "0 0"),
        ("DB", "-20 10", "-inf 0"),
        ("MA", "0.1 10", "0 0"),
        ("MA", "0.1 10", "1e-10 45"),
        ("RI", "0 0.1", "0 0"),
        ("RI", "0 0.1", "1.0 0.0"),
    ] {
        let point = |ghz| format!("{ghz} {filler} {measured} {filler} {measured}\n");
        let network =
            Touchstone::parse(&format!("# GHz S {format} R 50\n{}{}", point(1), point(2))).unwrap();
        let forward = network.sweep(1, 2).unwrap().least();
        assert_abs_diff_eq!(forward.se_db, 20.0, epsilon = 1e-12);
        assert_eq!(forward.reflection, None, "{filler} in {format}");
        assert_kind(network.sweep(2, 1), ErrorKind::InvalidData, "S12 was not measured");
    }
    let simulated_metal = "# GHz S DB\n1 0 180 -250 0 -250 0 0 180\n2 0 180 -300 0 -300 0 0 180";
    assert_eq!(forward(simulated_metal).unwrap(), [(1e9, 250.0), (2e9, 300.0)]);
    assert_eq!(forward("# GHz S MA\n1 0 0 1 0 1 0 0 0").unwrap(), [(1e9, 0.0)], "an ideal line");
}

#[test]
fn reference_impedances_are_given() {
    let references =
        |text: &str| Touchstone::parse(text).map(|file| file.reference_impedances_ohm().to_vec());
    assert_eq!(references(&format!("# GHz\n{ROW}")).unwrap(), [50.0, 50.0]);
    assert_eq!(references(&format!("# GHz R 376,7\n{ROW}")).unwrap(), [376.7, 376.7]);
    assert_eq!(references(&format!("# GHz R 50 75\n{ROW}")).unwrap(), [50.0, 75.0]);
    let version_2 = |ohms| {
        format!(
            "[Version] 2.0\n# R 10\n[Two-Port Data Order] 12_21\n[Reference] {ohms}\n[Network Data]\n{ROW}"
        )
    };
    assert_eq!(references(&version_2("50\n25")).unwrap(), [50.0, 25.0]);
    assert_kind(references(&version_2("50 50 50")), ErrorKind::InvalidData, "3 reference");
}

#[test]
fn a_table_of_mixes_and_their_files_is_a_dataset() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.s2p"), format!("#\n{ROW}\n2{}", &ROW[1..])).unwrap();
    std::fs::write(folder.path().join("b.csv"), "Freq(MHz),S21(DB)\n500,-12\n").unwrap();
    std::fs::copy(folder.path().join("b.csv"), folder.path().join("c.csv")).unwrap();
    let mixes =
        Table::parse("specimen,file,thickness_mm\nA,a.s2p,10\nB,b.csv,4\nA,c.csv,10\n").unwrap();
    let data = mixes.select().dataset_of_sweeps("file", folder.path()).unwrap();
    assert_eq!(
        (data.specimens(), data.targets().to_vec()),
        (vec![0, 0, 1, 0], vec![40.0, 40.0, 12.0, 12.0])
    );
    assert_eq!(data.inputs().row(2).to_vec(), [4.0, 0.5]);
    assert_fails(mixes.select().dataset_of_sweeps("file", "nowhere"), &["line 2", "a.s2p"]);
    let twice = Table::parse("file,thickness_mm\na.s2p,10\na.s2p,4\n").unwrap();
    assert_fails(
        twice.select().dataset_of_sweeps("file", folder.path()),
        &["line 3", "earlier row"],
    );
}

#[test]
fn a_dataset_of_sweeps_keeps_the_waveguide_that_they_state() {
    let folder = tempfile::tempdir().unwrap();
    let stated = "Sample holder Fco =,6.557 GHz\n";
    for (name, header) in [("a.csv", stated), ("b.csv", "Cutoff = 6.56 GHz\n"), ("c.csv", "")] {
        let text = format!("{header}Freq(GHz),S21(DB)\n9,-12\n10,-13\n");
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let datasets = |other: &str| {
        let mixes = Table::parse(&format!("file,thickness_mm\na.csv,2\n{other},3\n")).unwrap();
        let specimens =
            mixes.select().specimens("file", folder.path(), &Extraction::new()).unwrap();
        [
            mixes.select().dataset_of_sweeps("file", folder.path()),
            specimens.dataset(Quantity::SeTotal),
        ]
    };
    for data in datasets("b.csv") {
        assert_eq!(data.unwrap().fixture(), Fixture::Waveguide { cutoff_hz: 6.557e9 });
    }
    for data in datasets("c.csv") {
        assert_fails(data, &["WR-90", "free space"]);
    }
}

#[test]
#[ignore = "needs EMISHIELD_DATA"]
fn vendors_files_read_as_scikit_rf_reads_them() {
    let expected = std::fs::read_to_string(public("touchstone/expected.csv")).unwrap();
    assert_eq!(expected.lines().count(), 22);
    for row in expected.lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>()) {
        let network = Touchstone::read(public("touchstone").join(row[0]));
        if row[1] != "S" {
            assert_fails(network, &["H-parameters"]);
            continue;
        }
        let (network, numbers) = (
            network.unwrap(),
            row[2..].iter().map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>(),
        );
        let sweep = network.sweep(1, 2).unwrap();
        let (first, last) = (sweep.points()[0], *sweep.points().last().unwrap());
        let found = [
            network.ports() as f64,
            sweep.points().len() as f64,
            first.frequency_hz,
            last.frequency_hz,
            first.se_db,
            last.se_db,
        ];
        assert_relative_eq!(&found[..], &numbers[..], epsilon = 6e-7, max_relative = 1e-12);
    }
}
