/**
 * An example of a {@code Resilient} loop: heat spreads through a plate, and the result is the same
 * whichever ranks die. Read {@link Heat} first.
 *
 * <p>Each rank's thread works on its own {@link Strip}.
 */
package io.muster.examples.heat;
