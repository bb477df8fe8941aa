"""From a series to its reconstruction, and from that to an experiment."""
import numpy as np
import pytest
import xarray

ASYMMETRIC = """
    model: {type: langevin, preset: M1, length: 1e5, burn_in: 1000, persistence: {p: [0.8, 0.6], q: [0.6, 0.5]}}
    analyses:
      reconstruct: {}
"""


def test_replicas_are_pooled_and_scored(longtau):
    result = xarray.load_dataset(longtau.run(ASYMMETRIC, "--set", "replicas=6"))
    assert result.reconstruct_fit == "fits"
    assert result.reconstruct_order == 2
    assert np.all(abs(result.reconstruct_drift + result.reconstruct_y) < 5 * result.reconstruct_drift_err)
    assert np.all(abs(result.reconstruct_q - [0.6, 0.5]) < 5 * result.reconstruct_q_err)
    assert result.reconstruct_drift_rms < 0.05 < 1 < result.reconstruct_standard_drift_rms
    assert result.reconstruct_drift_coverage > 0.8
    assert result.reconstruct_symmetry_rejected == 1
    assert result.reconstruct_standard_drift.panel == result.reconstruct_true_drift.panel == "reconstruct_drift"


@pytest.mark.parametrize("model", ["preset: M2", "preset: M3", "drift: -y + sin(3*y)"])
def test_the_fitted_model_reproduces_the_series(longtau, model):
    analyses = "      dfa: {order: 1, fit: [10, 'max(100, 200)']}\n      pdf: {}\n      psd: {}\n"
    data = xarray.load_dataset(longtau.run(ASYMMETRIC.replace("preset: M1", model) + analyses, name="data"))
    longtau("reconstruct", "data.h5", "-o", "model.yaml")
    longtau("run", "model.yaml", "-o", "model.h5")
    fitted = xarray.load_dataset(longtau.folder / "model.h5")
    width = fitted.dfa_F_high.values - fitted.dfa_F_low.values
    assert np.all(abs(data.dfa_F.values - fitted.dfa_F.values) < 1.5 * width)
    assert "pdf_density_low" in fitted and "psd_power_high" in fitted
    assert "exists" in longtau("reconstruct", "data.h5", "-o", "model.yaml", status=2).stderr


def test_one_point_of_a_sweep_is_chosen(longtau):
    longtau.run("""
        model: {length: 2e4}
        sweep:
          case:
            fractional: {model.type: fbm, model.hurst: 0.8}
            plain: {model.type: langevin, model.preset: M1, model.dt: 0.02}
            short: {model.type: langevin, model.length: 100}
        analyses: {reconstruct: {}}
    """, status=None)
    assert "--point" in longtau("reconstruct", "experiment.h5", status=2).stderr
    assert "does not fit" in longtau("reconstruct", "experiment.h5", "--point", 1, status=2).stderr
    assert "dt: 0.02\n" in longtau("reconstruct", "experiment.h5", "--point", 2).stdout
    assert "too short" in longtau("reconstruct", "experiment.h5", "--point", 3, status=2).stderr


def test_a_result_without_a_reconstruction_is_refused(longtau):
    longtau.run(ASYMMETRIC.replace("reconstruct", "moments"))
    assert "holds no reconstruction" in longtau("reconstruct", "experiment.h5", status=2).stderr
