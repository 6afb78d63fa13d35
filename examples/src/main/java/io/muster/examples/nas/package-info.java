/**
 * Three kernels of the NAS Parallel Benchmarks, as examples of collectives. Read {@link Ep} first,
 * which is the simplest, and then {@link Cg} and {@link Is}.
 *
 * <p>Each rank's thread works on its own share of the problem.
 */
package io.muster.examples.nas;
