use approx::assert_abs_diff_eq;
use emishield::io::MatlabNetwork;
use emishield::prelude::*;

use crate::support::assert_fails;

pub(crate) const OLD: &str = include_str!("../fixtures/network_2015.m");
pub(crate) const NEW: &str = include_str!("../fixtures/network_2024.m");

/// The expected values are NumPy's, from the same constants.
#[test]
fn both_styles_give_their_values() {
    for text in [OLD.to_owned(), OLD.replace('\n', "\r\n")] {
        let model = MatlabNetwork::parse(&text).unwrap().output(1).unwrap();
        assert_abs_diff_eq!(
            model.predict_one(&[170.0, 0.9]).unwrap(),
            37.20872847196985,
            epsilon = 1e-12
        );
        assert_fails(model.predict_one(&[400.0, 0.9]), &["input_1 = 400", "90 to 310"]);
    }
    let file = MatlabNetwork::parse(NEW).unwrap();
    let values =
        [1, 2].map(|output| file.output(output).unwrap().predict_one(&[170.0, 77.0, 0.9]).unwrap());
    assert_abs_diff_eq!(
        &values[..],
        &[43.60886781257325, -2.6826758972022957][..],
        epsilon = 1e-12
    );
    assert_fails(file.output(3), &["outputs 1 to 2"]);
}

#[test]
fn a_table_gives_its_columns_in_order_even_after_saving() {
    let model = Model::from_json(
        &Model::from(MatlabNetwork::parse(OLD).unwrap().output(1).unwrap()).to_json(),
    )
    .unwrap();
    for text in ["b,a,spare\n170,0.9,x\n", "170 0.9\n", ",b,a\n0,170,0.9\n1,150,0.7\n2,160,0.8\n"] {
        assert_eq!(
            Table::parse(text).unwrap().predict(&model).unwrap().rows()[0].value,
            model.predict_one(&[170.0, 0.9]).ok()
        );
    }
    assert_fails(Table::parse("a\n1\n").unwrap().predict(&model), &["2 inputs"]);
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    for (from, to, named) in [
        ("b2 = -0.2;", "b2 = -0.2*2;", "`b2`, on line 15, is an expression"),
        ("[0.4 -0.3", "[0.4 - 0.3", "`LW2_1`"),
        ("b2 = -0.2;", "b2 = -0.2; b2(1) = 3;", "changes part"),
        ("b2 = -0.2;", "b2 = -0.2; b2 = 3;", "set twice"),
        ("b2 = -0.2;", "", "`b2` is never set"),
        ("a1 = tansig_apply", "a1 = radbas_apply", "`radbas`"),
        ("xp1 = mapminmax_apply", "xp1 = mapstd_apply", "`mapstd`"),
        ("IW1_1*xp1", "IW1_1*x1", "IW1_1*x1"),
        ("LW2_1*a1;", "LW2_1*a1 + IW2_1*xp1;", "IW2_1"),
        ("x1 = x1';", "x1 = log(x1');", "log(x1')"),
        ("y1 = y1';", "y1 = 10*y1';", "10*y1"),
        ("x1 = x1';", "Xd1 = cell(1,3);", "tap delays"),
        ("b2 = -0.2;", "b2 = -0.2; IW1_2 = [1;2;3];", "second input"),
        ("exp(-2*n)", "exp(-n)", "`tansig_apply` is not as MATLAB writes it"),
        ("[0.01;4]", "[0.01;4;1]", "as many gains"),
        ("  y1 = mapminmax_reverse", "  % ", "never returns"),
    ] {
        assert_fails(MatlabNetwork::parse(&OLD.replace(from, to)), &[named]);
    }
    assert_fails(MatlabNetwork::parse("% nothing"), &["genFunction"]);
}

#[test]
fn no_range_is_inferred_for_a_constant_input() {
    let text = OLD.replace("[100;0.5]", "[100;-1]").replace("[0.01;4]", "[0.01;1]");
    let model = MatlabNetwork::parse(&text).unwrap().output(1).unwrap();
    assert!(
        model.predict_one(&[170.0, 28.0]).is_ok() && model.predict_one(&[400.0, 28.0]).is_err()
    );
}
