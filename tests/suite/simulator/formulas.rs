//! The textbook's closed forms, which share nothing with the crate's transfer matrices.

use std::f64::consts::TAU;

use num_complex::Complex64;

const LIGHT_SPEED: f64 = 299_792_458.0;
const VACUUM_PERMITTIVITY: f64 = 8.854_187_812_8e-12;
const VACUUM_IMPEDANCE: f64 = 376.730_313;

/// A simulated slab in a holder.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Holder {
    pub(crate) cutoff_hz: f64,
    pub(crate) thickness_m: f64,
    /// The empty line on each side.
    pub(crate) lines_m: [f64; 2],
}

impl Holder {
    /// S11, S21, S12 and S22.
    pub(crate) fn scattering(
        self,
        hz: f64,
        permittivity: Complex64,
        permeability: Complex64,
    ) -> [Complex64; 4] {
        let propagation = |product: Complex64| {
            Complex64::I * TAU / LIGHT_SPEED * (product * hz * hz - self.cutoff_hz.powi(2)).sqrt()
        };
        let (line, inside) =
            (propagation(Complex64::ONE), propagation(permittivity * permeability));
        let at_face = (permeability * line - inside) / (permeability * line + inside);
        let pass = (-inside * self.thickness_m).exp();
        let echoes = 1.0 - (at_face * pass).powi(2);
        let [first, second] = self.lines_m.map(|metres| (-line * metres).exp());
        let reflection = at_face * (1.0 - pass * pass) / echoes;
        let transmission = pass * (1.0 - at_face * at_face) / echoes * first * second;
        [reflection * first * first, transmission, transmission, reflection * second * second]
    }
}

/// What meets a specimen at one point of a sweep.
#[derive(Clone, Copy)]
pub(crate) struct Wave {
    pub(crate) ghz: f64,
    pub(crate) cutoff_hz: f64,
}

impl Wave {
    pub(crate) fn slab_db(self, permittivity: impl Into<Complex64>, s_per_m: f64, mm: f64) -> f64 {
        self.magnetic_slab_db(permittivity, Complex64::ONE, s_per_m, mm)
    }

    pub(crate) fn magnetic_slab_db(
        self,
        permittivity: impl Into<Complex64>,
        permeability: Complex64,
        s_per_m: f64,
        mm: f64,
    ) -> f64 {
        let hz = self.ghz * 1e9;
        let conduction = Complex64::I * s_per_m / (TAU * hz * VACUUM_PERMITTIVITY);
        let holder = Holder { cutoff_hz: self.cutoff_hz, thickness_m: mm / 1e3, lines_m: [0.0; 2] };
        let [_, s21, ..] = holder.scattering(hz, permittivity.into() - conduction, permeability);
        -20.0 * s21.norm().log10()
    }

    /// A resistive sheet. Its openings are an inductance, so SE falls with frequency.
    pub(crate) fn sheet_db(self, ohms: f64, nanohenries: f64) -> f64 {
        let line_ohms = VACUUM_IMPEDANCE / (1.0 - (self.cutoff_hz / 1e9 / self.ghz).powi(2)).sqrt();
        let sheet_ohms = Complex64::new(ohms, TAU * self.ghz * nanohenries);
        20.0 * (1.0 + line_ohms / 2.0 / sheet_ohms).norm().log10()
    }
}

/// The SE that is left when power also takes a second path.
pub(crate) fn with_leak_db(se_db: f64, leak_db: f64) -> f64 {
    -10.0 * (10f64.powf(-se_db / 10.0) + 10f64.powf(-leak_db / 10.0)).log10()
}

/// So many frequencies from the first to the last.
pub(crate) fn band([first, last]: [f64; 2], points: usize) -> Vec<f64> {
    (0..points).map(|point| first + (last - first) * point as f64 / (points - 1) as f64).collect()
}
