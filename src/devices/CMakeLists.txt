memroof_layer(devices USES memroof_support
              PRIVATE nlohmann_json::nlohmann_json PkgConfig::tomlplusplus)
memroof_embed(memroof_devices memroof::devices::datasheet_files
              ${PROJECT_SOURCE_DIR}/data/devices/*.toml)
memroof_embed(memroof_devices memroof::devices::vendor_files ${PROJECT_SOURCE_DIR}/data/vendors.toml)
