//! The two ways to divide SE. Papers call both "reflection" and "absorption"; only their totals agree.

/// SE as the sum of the cement paper's Eq. 3.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct SchelkunoffSplit {
    /// The total.
    pub se_db: f64,
    /// 20·log|(Z₀ + η)²/(4·Z₀·η)|, the loss at the two faces (Eq. 4).
    pub reflection_db: f64,
    /// 20·log e^(t/δ), the loss in one pass (Eq. 6).
    pub absorption_db: f64,
    /// 20·log|1 - Γ²·e^(-2γt)|, which is Eq. 5 with its phase. It is negative for a thin conductor.
    pub multiple_reflection_db: f64,
}

/// SE as an analyser divides it, with the three shares of the incident power.
///
/// Read the shares too: a 10 Ω sheet has more dissipation than mismatch loss, yet reflects 90%.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct PowerSplit {
    /// The total.
    pub se_db: f64,
    /// -10·log(1 - |S11|²). Undefined where noise has pushed |S11| to 1.
    pub mismatch_db: Option<f64>,
    /// The rest of the total.
    pub dissipation_db: Option<f64>,
    /// |S11|².
    pub reflected: f64,
    /// What is neither reflected nor transmitted. Noise can make a measured one negative.
    pub absorbed: f64,
    /// |S21|².
    pub transmitted: f64,
}

impl PowerSplit {
    /// `entering` is 1 - `reflected`.
    pub(crate) fn new(se_db: f64, reflected: f64, entering: f64) -> Self {
        let transmitted = 10f64.powf(-se_db / 10.0);
        let mismatch_db = (entering > 0.0).then(|| 0.0 - 10.0 * entering.log10());
        Self {
            se_db,
            mismatch_db,
            dissipation_db: mismatch_db.map(|mismatch| se_db - mismatch),
            reflected,
            absorbed: entering - transmitted,
            transmitted,
        }
    }
}
