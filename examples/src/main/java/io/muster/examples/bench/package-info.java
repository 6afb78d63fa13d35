/**
 * The benchmark behind {@code muster bench}, which uses only the public API. Read {@link Bench}
 * first. {@link Benchmark} lists what can be timed, and {@link Sampler} explains how it is timed.
 *
 * <p>Each rank's thread makes the timed calls, and rank 0 prints the report.
 */
package io.muster.examples.bench;
