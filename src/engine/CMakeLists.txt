longtau_layer(engine USES models analyses)
