longtau_layer(methods USES numerics)
