/**
 * An example of grids, halos and shared files: a multigrid solver in three dimensions. Read {@link
 * Multigrid} first.
 *
 * <p>Each rank's thread works on its own block of each {@link Level}.
 */
package io.muster.examples.multigrid;
