double sqrt(double x);
