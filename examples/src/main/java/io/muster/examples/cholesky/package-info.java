/**
 * An example of a graph of tasks: it factors a matrix tile by tile. Read {@link Cholesky} first.
 *
 * <p>Rank 0's thread submits the tasks, and worker threads on all ranks run them.
 */
package io.muster.examples.cholesky;
