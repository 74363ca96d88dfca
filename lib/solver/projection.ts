import { addScaled, dot, type Vector } from "../vector.ts";

/** A direction t, with its curvature s and `norm` = t·s. */
export interface Conjugate {
  t: Vector;
  s: Vector;
  norm: number;
}

/** A large basis lies in main memory, and four streams from there are twice as fast as one. */
function projectOutFour(t: Vector, [a, b, c, d]: Conjugate[]): void {
  const [sa, sb, sc, sd, ta, tb, tc, td] = [a.s, b.s, c.s, d.s, a.t, b.t, c.t, d.t];
  let alongA = 0;
  let alongB = 0;
  let alongC = 0;
  let alongD = 0;
  for (let l = 0; l < sa.length; l++) {
    const value = t[l];
    alongA += sa[l] * value;
    alongB += sb[l] * value;
    alongC += sc[l] * value;
    alongD += sd[l] * value;
  }
  alongA /= a.norm;
  alongB /= b.norm;
  alongC /= c.norm;
  alongD /= d.norm;
  for (let l = 0; l < ta.length; l++)
    t[l] -= alongA * ta[l] + alongB * tb[l] + (alongC * tc[l] + alongD * td[l]);
}

/** t -= Σ tⱼ (sⱼ·t) / (sⱼ·tⱼ), in place, for directions that are conjugate to each other. */
export function projectOut(t: Vector, basis: Conjugate[]): Vector {
  let j = 0;
  for (; j + 3 < basis.length; j += 4) projectOutFour(t, basis.slice(j, j + 4));
  for (const earlier of basis.slice(j)) addScaled(t, -dot(earlier.s, t) / earlier.norm, earlier.t);
  return t;
}
