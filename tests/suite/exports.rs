//! Instruments' exports. The layouts are real, and the numbers are invented.

use approx::assert_abs_diff_eq;
use emishield::ErrorKind::{InvalidData, InvalidSetting};
use emishield::io::{Export, Form, Parameter, Table};
use emishield::measurement::Sweep;

use crate::support::*;

fn case(name: &str) -> String {
    format!("tests/fixtures/traces/{name}")
}

fn sweep(text: &str) -> emishield::Result<Sweep> {
    Export::parse(text)?.sweep()
}

#[track_caller]
fn assert_points(sweep: emishield::Result<Sweep>, expected: &[(f64, f64)], what: &str) {
    let sweep = sweep.unwrap_or_else(|error| panic!("{what}: {error}"));
    let found: Vec<_> = sweep
        .points()
        .iter()
        .map(|point| (point.frequency_hz, (point.se_db * 1e9).round() / 1e9))
        .collect();
    assert_eq!(found, expected, "{what}");
}

#[test]
fn each_case_gives_its_first_point() {
    for (name, frequency_hz, se_db) in [
        ("anritsu.csv", 1e9, 30.1),
        ("begin_after_header_low.csv", 1e6, 20.0),
        ("blocks_s21_then_s11.txt", 1e9, 20.0),
        ("cst.txt", 1e9, 20.5),
        ("cst_columns.txt", 1e9, 30.1),
        ("degree_sign_latin1.csv", 1e9, 20.0),
        ("filler_for_s11.s2p", 1e8, 7.987376),
        ("ghz_rounding.csv", 8_200_000_000.0, 20.0),
        ("hfss.csv", 1e9, 20.0),
        ("insertion_loss.csv", 1e9, 30.1),
        ("mag_deg.csv", 1e9, 20.0),
        ("origin_trace.txt", 8.2e9, 30.0),
        ("s11_as_swr.csv", 1e9, 20.0),
        ("s12_only.csv", 1e9, 20.0),
        ("s2_comma_1.txt", 1e9, 20.0),
        ("se_beside_s21.csv", 1e8, 30.0),
        ("space_after_comma.csv", 1e8, 20.5),
        ("two_channels.csv", 1e9, 20.0),
        ("two_names_three_columns.csv", 1e9, 30.1),
        ("two_traces.csv", 1e9, 20.0),
        ("zva_db.csv", 1e9, 30.1),
    ] {
        let sweep = Sweep::read(case(name)).unwrap();
        assert_eq!(sweep.points()[0].frequency_hz, frequency_hz, "{name}");
        assert!(
            (sweep.points()[0].se_db - se_db).abs() < 1e-12 && sweep.notes().is_empty(),
            "{name}: {sweep:?}"
        );
    }
}

#[test]
fn what_is_not_shielding_is_refused() {
    for (name, kind, place) in [
        ("title_says_s11.csv", InvalidData, "S11"),
        ("title_says_phase.csv", InvalidData, "phase"),
        ("unnamed_parameter.csv", InvalidSetting, "set the parameter"),
        ("parametric.csv", InvalidSetting, "t=2 mm"),
        ("filler_for_s21.s2p", InvalidData, "S21 was not measured"),
        ("cut_off.s2p.txt", InvalidData, "line 4: this point is cut off"),
        ("one_port.txt", emishield::ErrorKind::Unsupported, "one-port"),
    ] {
        assert_kind(Sweep::read(case(name)), kind, place);
    }
    for other in [
        "S11 (dB)",
        "S21 (deg)",
        "Return loss (dB)",
        "SE_A (dB)",
        "S21 Delay (s)",
        "SE (linear)",
        "SE (dB/mm)",
        "S21 Real",
    ] {
        assert_kind(
            sweep(&format!("freq_hz,{other}\n1,-20\n2,-30\n")),
            InvalidData,
            "the file holds",
        );
    }
    for (text, setting) in [
        ("Frequency,S21 (dB)\n1,-20\n2,-30\n", "frequency's unit"),
        ("freq_hz,S21\n1,0.1\n2,0.2\n", "its form"),
        ("freq_hz,Level (dBm)\n1,-20\n2,-30\n", "set the parameter"),
        ("freq_hz,S21 (dB),Required SE (dB)\n1,-30,20\n", "choose the curve"),
        ("1e9 -20\n2e9 -30\n", "set the parameter"),
        ("freq_hz,Reference (dB),S21 (dB)\n1,-1,-20\n", "choose the curve"),
    ] {
        assert_kind(sweep(text), InvalidSetting, setting);
    }
    let [load, reference] =
        ["sheet_377_ohm.s2p", "sheet_50_ohm.s2p"].map(|name| Sweep::read(case(name)).unwrap());
    assert_kind(load.relative_to(&reference), InvalidData, "reference impedances");
}

#[test]
fn settings_fill_in_only_what_the_file_leaves_open() {
    let reader = Export::reader().parameter("S21 dB").frequency_unit("MHz");
    assert_eq!(
        reader.read(case("unnamed_parameter.csv")).unwrap().sweep().unwrap().least().se_db,
        1.2
    );
    assert_points(
        reader.parse("1000 -20\n2000 -30").unwrap().sweep(),
        &[(1e9, 20.0), (2e9, 30.0)],
        "no header",
    );
    assert_kind(reader.read(case("title_says_s11.csv")).unwrap().sweep(), InvalidData, "S11");
    assert_eq!(reader.read(case("hfss.csv")).unwrap().sweep().unwrap().least().frequency_hz, 1e9);

    for (words, values) in [
        ("S21 real imaginary", "0,0.1"),
        ("S21 dB degrees", "-20,90"),
        ("s21 mag rad", "0.1,1.5707963267948966"),
    ] {
        let export = Export::reader()
            .parameter(words)
            .parse(&format!("Frequency, Formatted Data, Formatted Data\n1e6,{values}"))
            .unwrap();
        let point = export.sweep().unwrap().least();
        assert_abs_diff_eq!(
            &[point.se_db, point.phase_deg.unwrap()][..],
            &[20.0, 90.0][..],
            epsilon = 1e-12
        );
    }
    let settings = "Type;ZVL;\nx-Unit;Hz;\ny-Unit;dB;\nValues;2;\n1000;-20;\n2000;-30;\n";
    assert_points(reader.parse(settings).unwrap().sweep(), &[(1e3, 20.0), (2e3, 30.0)], settings);
    assert_kind(Export::reader().parameter("dB").parse("1 2"), InvalidSetting, "`dB`");
    assert_kind(Export::reader().frequency_unit("mm").parse("1 2"), InvalidSetting, "`mm`");
}

#[test]
fn an_assumption_is_recorded_as_far_as_the_dataset() {
    assert!(
        Sweep::read(case("bare_s21_is_phase.csv")).unwrap().notes()[0].contains("dB was assumed")
    );
    let mixes =
        Table::parse("file,fibre_pct\nbare_s21_is_phase.csv,1\nunnamed_parameter.csv,2").unwrap();
    assert_kind(mixes.select().dataset_of_sweeps("file", case("")), InvalidSetting, "line 3");
    let data = mixes
        .select()
        .sweep_reader(Export::reader().parameter("S21"))
        .dataset_of_sweeps("file", case(""))
        .unwrap();
    assert!(data.summary().notes[0].contains("bare_s21_is_phase.csv"));
}

#[test]
fn curves_keep_their_parameter_form_unit_and_settings() {
    let export = Export::read(case("blocks_s21_then_s11.txt")).unwrap();
    let parameters: Vec<_> =
        export.curves().iter().map(|curve| curve.parameter().unwrap()).collect();
    assert_eq!(parameters, [2, 1].map(|to_port| Parameter::Scattering { to_port, from_port: 1 }));
    assert_abs_diff_eq!(
        export.sweep().unwrap().least().reflection_db().unwrap(),
        -2.0,
        epsilon = 1e-12
    );

    let export = Export::read(case("zva_db.csv")).unwrap();
    let phase = &export.curves()[1];
    assert_eq!((phase.form(), phase.values().unwrap()[0]), (Some(Form::Phase), 10.0));
    assert_eq!(export.curves()[0].unit(), Some("dB"));
    assert_eq!(export.sweep().unwrap().least().phase_deg, Some(10.0));
    assert_eq!(Sweep::read(case("filler_for_s11.s2p")).unwrap().least().reflection, None);
    assert_abs_diff_eq!(
        Sweep::read(case("s11_as_swr.csv")).unwrap().least().reflection.unwrap(),
        0.5,
        epsilon = 1e-12
    );

    let export = Export::read(case("parametric.csv")).unwrap();
    assert_eq!(export.curves()[1].settings(), [("t".to_owned(), "2 mm".to_owned())]);
    assert_eq!(
        export.sweeps().unwrap().iter().map(|(_, sweep)| sweep.least().se_db).collect::<Vec<_>>(),
        [20.0, 40.0]
    );
}

#[test]
fn a_curve_is_chosen_by_number_name_or_setting() {
    let cst = |t, db| {
        format!(
            "#Parameters = {{w=10; t={t}}}\n#\"Frequency / GHz\"\t\"S2,1 (t={t}) [Magnitude / dB]\"\n#-----\n1\t{db}\n2\t{db}.5\n"
        )
    };
    let cst = cst("1.5", -20) + &cst("1", -30);
    for (text, choice, se_db) in [
        (&*cst, "t = 1", 30.0),
        (&cst, "1", 20.0),
        (
            "\"Freq [GHz]\",\"dB(S(2,1)) [] - Phi='0deg' t='1mm'\",\"dB(S(2,1)) [] - Phi='0deg' t='2mm'\"\n1,-20,-30",
            "t=2",
            30.0,
        ),
        (
            "freq;reTrc1_S21;imTrc1_S21;reMem2[Trc1]_S21;imMem2[Trc1]_S21;\n3e5;0.1;0;0;0.01;",
            "reMem2",
            40.0,
        ),
        (
            "f (GHz), |S[P2(0;0)TE][1]| (dB), |S[P2(0;0)TM][1]| (dB), |S[P2(0;1)TE][1]| (dB)\n1,-20,-90,+nan",
            "TE",
            20.0,
        ),
        ("f (GHz),S21 (dB)\n1,-20\n2,-21\n1,-30\n2,-31", "run=2", 30.0),
        ("specimen,f (GHz),SE\nA,1,20\nA,2,21\nB,1,30\nB,2,31", "specimen=B", 30.0),
    ] {
        assert_kind(sweep(text), InvalidSetting, "2 transmission curves");
        let chosen = Export::reader().curve(choice).parse(text).unwrap().sweep().unwrap();
        assert_abs_diff_eq!(chosen.least().se_db, se_db, epsilon = 1e-12);
        assert_kind(
            Export::reader().curve("t=7").parse(text).unwrap().sweep(),
            InvalidSetting,
            "`t=7`",
        );
    }
    let reverse = Export::reader().curve("S12").read(case("filler_for_s21.s2p")).unwrap();
    assert_eq!(reverse.sweep().unwrap().least().se_db, 7.987376);
}

#[test]
fn makers_layouts_give_the_same_sweep() {
    let siglent = |format: &str, values: [i32; 2]| {
        format!(
            "Trace Name,Trace A\nMeas Type,S21\nStart Frequency,+1.0E+06\nStop Frequency,+2.0E+06\nFormat,{format}\nIFBW,1.0e+04\n\n\nTrace Data\nFrequency,Formatted Data\n1.0e+06,{}\n2.0e+06,{}\n",
            values[0], values[1]
        )
    };
    let fieldfox = |unit: &str, values: [i32; 2]| {
        format!(
            "! CORRECTION1 ON U\n! DATA Freq,S21\n! FREQ UNIT Hz\n! DATA UNIT {unit}\nBEGIN\n1000000,{}\n2000000,{}\nEND\n",
            values[0], values[1]
        )
    };
    let old_cst = |name: &str, values: [i32; 2]| {
        format!(
            "     Frequency / MHz          {name}\n------------------\n    1      {}\n    2      {}\n\n",
            values[0], values[1]
        )
    };
    for (maker, text) in [
        ("Siglent", format!("Machine Module SVA1015X\n{}{}", siglent("Log Mag", [-20, -40]), siglent("Phase", [90, 0]))),
        ("FieldFox", format!("! FILETYPE CSV\n! VERSION 1.0,2\n{}{}", fieldfox("Degrees", [90, 0]), fieldfox("dB", [-20, -40]))),
        ("CST, old", old_cst("S2,1 (1)/abs,dB", [-20, -40]) + &old_cst("S2,1 (1)/arg,degrees", [90, 0])),
        ("CST, complex", "#\"Frequency / MHz\"\t\"S2,1 [Re]\"\t\"S2,1 [Im]\"\t\"Ref.Imp. [Re]\"\t\"Ref.Imp. [Im]\"\n#---\n1\t0\t0.1\t50\t0\n2\t0.01\t0\t50\t0".into()),
        ("PNA", "!CSV A.01.01\n!Keysight Technologies,N5232B,MY0,A.12\n\nBEGIN CH1_DATA\nFreq(Hz),S12(REAL),S12(IMAG),S21(REAL),S21(IMAG)\n1e6,0.5,0,0,0.1\n2e6,0.5,0,0.01,0\nEND\n".into()),
        ("R&S", "# Version 1.00\n#\nfreq[Hz];re:Trc1_S21;im:Trc1_S21;\n1,0E+006;0;0,1;\n2,0E+006;0,01;0;\n".into()),
        ("Anritsu", "MS46122B,,,,\n!TRACE:  ,TRACE.1  ,TRACE.2  ,,\n!PARAMETER:  ,S21   ,S21   ,,\n!GRAPH:  ,LOGMAG  ,PHASE  ,,\nPNT,FREQ1.GHZ,LOGMAG1,FREQ2.GHZ,PHASE2\n1,0.001,-20,0.001,90\n2,0.002,-40,0.002,0\n".into()),
        ("METAS", "%Frequency (Hz)\tS2,1 Mag \tS2,1 u(Mag) \tS2,1 Phase (°)\tS2,1 u(Phase) (°)\n1e6\t0.1\t0.002\t90\t1\n2e6\t0.01\t0.002\t0\t1\n".into()),
        ("HFSS", "\"Freq [MHz]\",\"mag(St(FloquetPort2:1,FloquetPort1:1)) []\",\"ang_deg(St(FloquetPort2:1,FloquetPort1:1)) [deg]\"\n1,0.1,90\n2,0.01,0\n".into()),
        ("Palace", "   f (GHz),   |S[2][1]| (dB),  arg(S[2][1]) (deg.)\n 1.0e-03,  -2.0e+01,  +9.0e+01\n 2.0e-03,  -4.0e+01,  +0.0e+00\n".into()),
        ("COMSOL", "% freq (MHz),abs(emw.S21)^2,arg(emw.S21) (deg)\n1,1e-2,90\n2,1e-4,0\n".into()),
        ("typed", "f (MHz),S21 (dB),Phase (deg),SE per thickness\n1,-20,90,10\n2,-40,0,20\n".into()),
        ("Keysight 85071", "Sample thickness =\t2.0e-003 meters\n \nfrequency (Hz)\ts21r\ts21i\n1e6\t 0\t 0.1\n2e6\t 0.01\t 0\n".into()),
    ] {
        assert_points(sweep(&text), &[(1e6, 20.0), (2e6, 40.0)], maker);
        assert_eq!(sweep(&text).unwrap().least().phase_deg, Some(90.0), "{maker}");
    }
}

#[test]
fn a_two_column_trace_is_the_same_however_it_is_saved() {
    let clean = "Frequency (GHz),S21 (dB)\n1.5,-20.5\n2.5,-22.25\n3.5,-24\n";
    let (header, body) = clean.split_once('\n').unwrap();
    let mut texts = vec![
        format!("\"S21 Log Mag\"\n\"Frequency (GHz)\", \"dB\"\n{}", body.replace('\n', " ,\n")),
        format!("Frequency,S21\nGHz,dB\n,specimen 4\n{body}"),
        format!("Operator,A. N. Other\nPoints,3\n{clean}"),
        format!("{header}\n{}", body.lines().rev().collect::<Vec<_>>().join("\n")),
        format!("{header}\n# the frequency range is unchanged\n{body}# the end\n"),
        format!(
            "```\n| Frequency (GHz) | S21 (dB) |\n|---:|---:|\n{}```\n",
            body.lines()
                .map(|line| format!("| {} |\n", line.replace(',', " | ")))
                .collect::<String>()
        ),
        "S21 (dB),Frequency (GHz)\n-20.5,1.5\n-22.25,2.5\n-24,3.5".to_owned(),
        clean.replace('-', "−"),
        clean.to_uppercase(),
        clean.to_lowercase(),
    ];
    for separator in [",", ", ", " , ", ";", "; ", "\t", " ", "    ", "|"] {
        let text = clean.replace(',', separator);
        texts.extend([
            format!("Shielding, May 2024\n\n{text}"),
            format!("# {text}"),
            text.replace('\n', "\r\n\r\n"),
            text.replace('\n', "\r"),
        ]);
        texts.extend((!separator.contains(',')).then(|| text.replace('.', ",")));
        texts.push(text.replace('\n', &format!("{separator}\n")));
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    for text in texts {
        let utf_16: Vec<_> =
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), &utf_16] {
            std::fs::write(&file, bytes).unwrap();
            assert_points(
                Sweep::read(&file),
                &[(1.5e9, 20.5), (2.5e9, 22.25), (3.5e9, 24.0)],
                &text,
            );
        }
    }
}

#[test]
fn no_row_of_a_trace_is_lost() {
    for row in ["2,n/a", "2,", ",-21", "2x,-21", "oops,-21", "Mean,-21", "2,-21,5"] {
        assert_kind(
            sweep(&format!("f (GHz),S21 (dB)\n1,-20\n{row}\n3,-22\n")),
            InvalidData,
            "line 3",
        );
    }
    assert_kind(sweep("f (GHz),S21 (dB)\n1,5,-20,5\n2,5,-21,5\n"), InvalidData, "decimal comma");
}

#[test]
fn one_sweep_never_repeats_a_frequency() {
    assert_kind(Sweep::new(&[1e9, 2e9, 1e9], &[1.0, 2.0, 3.0]), InvalidData, "1e9 Hz");
    assert_kind(
        sweep("f (Hz),SE\n8.2E+09,20\n8.2E+09,21\n8.3E+09,22\n"),
        InvalidData,
        "more digits",
    );
    let segments = sweep("f (GHz),SE\n1,20\n2,21\n3,22\n3,22.1\n4,23\n5,24").unwrap();
    assert_eq!((segments.points().len(), segments.notes().len()), (5, 1));
}
