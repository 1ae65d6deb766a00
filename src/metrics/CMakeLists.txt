memroof_layer(metrics USES memroof_devices memroof_profile
              PRIVATE PkgConfig::muparser PkgConfig::re2 PkgConfig::tomlplusplus)
memroof_embed(memroof_metrics memroof::metrics::metric_files
              ${PROJECT_SOURCE_DIR}/data/metrics/*.toml)
