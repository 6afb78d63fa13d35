/**
 * An example of checkpoints on disk: two {@code Resilient} loops that can be stopped, and restarted
 * on any number of ranks. Read {@link Particles} first.
 *
 * <p>Each rank's thread works on its own {@link Cloud}.
 */
package io.muster.examples.particles;
