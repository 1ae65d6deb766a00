# Apart from the rest of the layer, because it is optimised even in the sanitizers' build.
file(GLOB sources CONFIGURE_DEPENDS attribution/*.cpp)
add_library(memroof_attribution OBJECT ${sources})
memroof_configure(memroof_attribution)
target_link_libraries(memroof_attribution PRIVATE memroof_profile Eigen3::Eigen)

memroof_layer(analysis EXCLUDE "^attribution/" USES memroof_profile memroof_model memroof_devices memroof_metrics
              PRIVATE memroof_attribution Threads::Threads PkgConfig::tomlplusplus)
