memroof_layer(import
  USES memroof_profile memroof_model memroof_devices memroof_spool
  PRIVATE ZLIB::ZLIB ${CSV_LIBRARY} nlohmann_json::nlohmann_json PkgConfig::RapidJSON PkgConfig::libdw
          PkgConfig::libzstd)
target_include_directories(memroof_import SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
