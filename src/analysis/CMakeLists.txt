memroof_layer(analysis USES memroof_profile memroof_model memroof_devices memroof_metrics
              PRIVATE Eigen3::Eigen Threads::Threads PkgConfig::tomlplusplus)
