unit: machine
