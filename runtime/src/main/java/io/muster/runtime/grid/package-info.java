/**
 * The arithmetic of Cartesian grids. {@link Topology} numbers the ranks, and {@link HaloPlan} works
 * out which cells each rank sends and receives to fill its ghost cells. Read {@link HaloPlan}
 * first.
 *
 * <p>The caller's thread makes a plan, which never changes afterwards. Each exchange then runs as a
 * schedule of the package {@code collective}.
 */
package io.muster.runtime.grid;
