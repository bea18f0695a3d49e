//! The grades of shielding textiles.

use std::fmt;

/// The two classes of use in the textile paper's Table 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Use {
    /// Graded above 5, 7, 10, 20 and 30 dB.
    General,
    /// Graded above 20, 30, 40, 50 and 60 dB.
    Professional,
}

/// The five grades, from the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
pub enum Grade {
    /// Grade 1.
    Fair,
    /// Grade 2.
    Moderate,
    /// Grade 3.
    Good,
    /// Grade 4.
    VeryGood,
    /// Grade 5.
    Excellent,
}

impl Use {
    /// The highest grade whose limit the SE exceeds.
    ///
    /// The paper confirms only 20 to 30 dB as "very good" for general use. It says the same of
    /// professional use, where these limits say "fair". The other limits are as
    /// commonly quoted for FTTS-FA-003, and **were not checked against that specification**.
    pub fn grade(self, se_db: f64) -> Option<Grade> {
        let limits = match self {
            Self::General => [5.0, 7.0, 10.0, 20.0, 30.0],
            Self::Professional => [20.0, 30.0, 40.0, 50.0, 60.0],
        };
        let grades = [Grade::Fair, Grade::Moderate, Grade::Good, Grade::VeryGood, Grade::Excellent];
        limits.into_iter().zip(grades).rfind(|&(limit, _)| se_db > limit).map(|(_, grade)| grade)
    }
}

impl fmt::Display for Grade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["fair", "moderate", "good", "very good", "excellent"][*self as usize])
    }
}
