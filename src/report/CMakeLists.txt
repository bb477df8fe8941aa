longtau_layer(report USES experiment)
