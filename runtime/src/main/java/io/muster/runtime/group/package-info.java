/**
 * Who is who in a job. An {@link Incarnation} names one life of a rank, a {@link Member} is its
 * place in a communicator, and a {@link Death} says that it is gone. Read {@link Incarnation}
 * first.
 *
 * <p>The records are immutable, so any thread may use them.
 */
package io.muster.runtime.group;
