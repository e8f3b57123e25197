// One step of n bodies under gravity. A body's w is its mass.
extern "C" __global__ void nbody(const float4* bodies, float4* velocities, float4* moved, float dt, int n) {
  constexpr float kSoftening = 0.01f;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float4 self = bodies[i];
  float4 v = velocities[i];
  for (int j = 0; j < n; ++j) {
    const float3 d = make_float3(bodies[j].x - self.x, bodies[j].y - self.y, bodies[j].z - self.z);
    const float inverse = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + kSoftening);
    const float pull = dt * bodies[j].w * inverse * inverse * inverse;
    v = make_float4(v.x + pull * d.x, v.y + pull * d.y, v.z + pull * d.z, 0);
  }
  velocities[i] = v;
  moved[i] = make_float4(self.x + dt * v.x, self.y + dt * v.y, self.z + dt * v.z, self.w);
}
