//! Sheets as laboratories keep them: results beside the target, and columns of frequencies, replicates or specimens.

use emishield::ErrorKind::{InvalidData, InvalidSetting};
use emishield::io::Export;
use emishield::prelude::*;

use crate::support::*;

fn select(text: &str) -> emishield::Result<Dataset> {
    Table::parse(text)?.select().dataset()
}

fn input_names(data: &Dataset) -> Vec<&str> {
    data.schema().inputs().iter().map(|column| column.name()).collect()
}

#[test]
fn results_are_not_inputs() {
    let data = table_case("se_parts.csv").select().dataset().unwrap();
    assert_eq!(input_names(&data), ["CNT (wt%)", "Thickness (mm)", "Frequency (GHz)"]);
    assert!(data.summary().notes[0].contains("`SE_R (dB)`, `SE_A (dB)`"));
    for results in [
        "SE_T,SER,SEA",
        "SET,SER,SEA",
        "Total (dB),Reflection (dB),Absorption (dB)",
        "SE (dB),SD (dB),S11 (deg)",
        "EMI SE,Reflection (dB),Absorptance",
        "SE total,SSE/t (dB cm2/g),Shielding efficiency (%)",
    ] {
        let data = select(&format!("fibre,R,A,T,{results}\n1,2,3,4,5,6,7\n")).unwrap();
        assert_eq!((input_names(&data), data.targets()[0]), (vec!["fibre"], 5.0), "{results}");
    }
    let table = Table::parse("Se (wt%),T,se_db,strength_mpa\n1,20,30,40\n").unwrap();
    assert_kind(table.select().dataset(), InvalidSetting, "set the target");
    assert_eq!(input_names(&table.dataset("strength_mpa").unwrap()), ["Se (wt%)", "T"]);
    assert_eq!(input_names(&table.select().inputs(["se_db"]).dataset().unwrap()), ["se_db"]);
    assert_eq!(
        input_names(
            &select("Run,T (°C),A (mm2),R (ohm),SE\n1,2,3,4,5\n2,2,3,4,5\n3,2,3,4,5").unwrap()
        ),
        ["T (°C)", "A (mm2)", "R (ohm)"]
    );
    assert_kind(select("Mix ID,x,SE\n1041,1,20\n"), InvalidSetting, "`Mix ID`");
    assert_kind(select("x,SE_8_2GHz,SE_12_4GHz\n1,20,21\n"), InvalidSetting, "`SE_12_4GHz`");
    assert_kind(select("fibre_pct,thickness_mm\n1,10\n"), InvalidSetting, "`thickness_mm`");
}

#[test]
fn an_input_that_all_but_determines_the_target_is_pointed_out() {
    let rows = scattered::<3>(40);
    let notes = |target: &dyn Fn([f64; 3]) -> f64| {
        of_rows(&rows, |_, row| target(row)).summary().notes.join(" ")
    };
    assert!(notes(&|[_, b, _]| (-5.0 * b).exp()).starts_with("`x2` all but"));
    assert!(notes(&|[a, _, c]| a + c).starts_with("`x1` plus `x3` all but"));
    assert_eq!(notes(&|[a, b, c]| 2.0 * a + b * c), "");
    assert_eq!(dataset(MORTAR).summary().notes, [""; 0]);
}

#[test]
fn a_column_for_each_frequency_is_a_sweep() {
    let wide = table_case("column_per_frequency.csv").select().dataset().unwrap();
    assert_eq!((wide.len(), wide.summary().specimens), (198, 18));
    assert_eq!((wide.inputs().row(12).to_vec(), wide.targets()[12]), (vec![0.0, 2.0, 8.62], 1.10));

    let long = dataset(
        "Sample,CNT (wt%),frequency_ghz,se_db\nA,1,8.2,20\nA,1,9,21\nA,1,12.4,22\nB,2,8.2,30\nB,2,9,31\nB,2,12.4,32",
    );
    let body = "A,1,20,21,22\nB,2,30,31,32\n";
    for header in [
        "Sample,CNT (wt%),8.2 GHz,9 GHz,12.4 GHz",
        "Sample,CNT (wt%),SE at 8200 MHz (dB),SE at 9000 MHz (dB),SE at 12400 MHz (dB)",
        "Sample,CNT (wt%),se_db_8.2ghz,se_db_9ghz,se_db_12.4ghz",
        "Sample,CNT (wt%),SE (dB) @ 8.2 GHz,SE (dB) @ 9 GHz,SE (dB) @ 12.4 GHz",
        "Sample,CNT (wt%),8200000000,9000000000,12400000000",
        "Sample,CNT (wt%),SE (dB),,\n,,8.2 GHz,9 GHz,12.4 GHz",
        "Sample,CNT,SE (dB),,\n,wt%,8.2 GHz,9 GHz,12.4 GHz",
        "Sample,CNT (wt%),8.2E+09 Hz,9E+09 Hz,1.24E+10 Hz",
        "Sample,CNT (wt%),Frequency (GHz),,\n,,8.2,9,12.4",
        ",,SE (dB) at frequency (GHz),,\nSample,CNT (wt%),8.2,9,12.4",
    ] {
        let text = format!("{header}\n{body}");
        for text in
            [text.clone(), text.replace(',', ";").replace('.', ","), format!("Results\n\n{text}")]
        {
            assert_eq!(select(&text), Ok(long.clone()), "{text}");
            assert_eq!(Table::parse(&text).unwrap().dataset("se_db"), Ok(long.clone()), "{text}");
        }
    }
    assert_eq!(
        select(
            "Sample,CNT (wt%),S21 8.2 GHz (dB),S21 9 GHz (dB),S21 12.4 GHz (dB)\nA,1,-20,-21,-22\nB,2,-30,-31,-32"
        ),
        Ok(long.clone())
    );
    let bare = Table::parse(&format!("Sample,CNT (wt%),8.2,9,12.4\n{body}")).unwrap();
    assert_kind(bare.select().dataset(), InvalidSetting, "unit of `frequency`");
    assert_eq!(bare.select().unit("frequency", "GHz").dataset(), Ok(long));

    let table = table_case("column_per_frequency.csv");
    assert_eq!(input_names(&table.dataset("8.62 GHz").unwrap()), ["CNT (wt%)", "Thickness (mm)"]);
    assert_kind(
        select("x,1 GHz,2 GHz\n1,20,2l\n2,30,31"),
        InvalidData,
        "line 2 (data row 1), column `2 GHz`",
    );
}

#[test]
fn replicates_in_columns_are_specimens_of_one_mix() {
    for header in [
        "SE1,SE2,SE3,SE mean",
        "SE_1 (dB),SE_2 (dB),SE_3 (dB),SD (dB)",
        "Rep 1,Rep 2,Rep 3,Average",
        "SE (dB),,,Mean\n,1,2,3,",
        "SE,SE,SE,Mean",
        "SE (dB),SE (dB).1,SE (dB).2,Mean",
    ] {
        let data =
            select(&format!("fibre_pct,{header}\n1,20,21,22,21\n2,30,,32,31\n3,40,41,42,41\n"))
                .unwrap_or_else(|error| panic!("{header}: {error}"));
        assert_eq!(
            data.targets().to_vec(),
            [20.0, 21.0, 22.0, 30.0, 32.0, 40.0, 41.0, 42.0],
            "{header}"
        );
        assert_eq!(
            (input_names(&data), data.mixes(), data.summary().specimens),
            (vec!["fibre_pct"], vec![0, 0, 0, 1, 1, 2, 2, 2], 8)
        );
    }
    let sweeps =
        select("fibre_pct,frequency_ghz,SE 1,SE 2\n1,1,20,21\n1,2,22,23\n2,1,30,31\n2,2,32,33")
            .unwrap();
    assert_eq!(sweeps.specimens(), [0, 1, 0, 1, 2, 3, 2, 3]);
    let table =
        Table::parse("x,strength_1_mpa,strength_2_mpa\n1,40,41\n2,n/a,n/a\n3,50,51").unwrap();
    assert_kind(table.dataset("strength"), InvalidData, "line 3");
    let (data, dropped) = table.select().target("strength").dataset_of_complete_rows().unwrap();
    assert_eq!((data.len(), data.schema().target().unit(), dropped), (4, Some("MPa"), vec![3]));
    assert_eq!(input_names(&select("x1,x2,x3\n1,2,3").unwrap()), ["x1", "x2"]);
}

#[test]
fn a_column_for_each_specimen_joins_a_table_of_mixes() {
    assert_kind(
        table_case("column_per_specimen.csv").select().dataset(),
        InvalidSetting,
        "6 sweeps",
    );
    let sweeps = Export::read("tests/fixtures/tables/column_per_specimen.csv").unwrap();
    let mixes = "Mix,CNT (wt%)\ncnt-5,5\nCNT-0,0\nCNT-0.5,0.5\nCNT-1,1\nCNT-2,2\nCNT-3,3\n";
    let join = |mixes: &str, sweeps: &Export| {
        Table::parse(mixes).unwrap().select().dataset_of_curves(sweeps)
    };
    let data = join(mixes, &sweeps).unwrap();
    assert_eq!((data.len(), data.summary().specimens), (66, 6));
    assert_eq!((data.inputs().row(11).to_vec(), data.targets()[11]), (vec![0.5, 8.2], 2.72));
    assert_kind(join(&mixes.replace("CNT-0.5,0.5\n", ""), &sweeps), InvalidData, "`CNT-0.5`");

    for text in [
        "f (GHz),S11,S21\n1,20,30\n2,21,31\n3,22,",
        "Frequency,SE,Frequency,SE\nGHz,dB,GHz,dB\n,S11,,S21\n1,20,1,30\n2,21,2,31\n3,22,,",
    ] {
        let data = join("specimen,x\nS11,1\nS21,2\nS31,3", &Export::parse(text).unwrap()).unwrap();
        assert_eq!(data.targets().to_vec(), [20.0, 21.0, 22.0, 30.0, 31.0], "{text}");
        assert!(data.summary().notes[0].contains("`S31`"));
    }
    let replicates = Export::parse(
        "f (GHz),S21 A_1 (dB),S21 A_2 (dB),S11 A_1 (dB),S21 B (dB)\n1,-20,-21,-1,-30",
    )
    .unwrap();
    let data = join("specimen,x\nA,1\nB,2", &replicates).unwrap();
    assert_eq!((data.targets().to_vec(), data.mixes()), (vec![20.0, 21.0, 30.0], vec![0, 0, 1]));
}
