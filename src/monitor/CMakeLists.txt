memroof_layer(monitor USES memroof_support memroof_devices PRIVATE memroof_spool Threads::Threads ${CMAKE_DL_LIBS})
