// launch 262144 | float[262144] float[262144] float[262144] float[262144]
float normal(float d) {
    float k = 1 / (1 + 0.2316419f * fabs(d));
    float tail = 0.39894228f * exp(-0.5f * d * d) * k *
                 (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    return d > 0 ? 1 - tail : tail;
}

kernel void run(global float *call, global const float *prices, global const float *strikes, global const float *times) {
    size_t i = get_global_id(0);
    float price = 5 + 25 * prices[i], strike = 1 + 40 * strikes[i], years = 0.25f + 10 * times[i];
    float spread = 0.3f * sqrt(years), d = (log(price / strike) + 0.065f * years) / spread;
    call[i] = price * normal(d) - strike * exp(-0.02f * years) * normal(d - spread);
}
