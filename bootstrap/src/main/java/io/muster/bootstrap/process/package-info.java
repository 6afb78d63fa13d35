/**
 * Deals with the operating system's processes for the launcher and the agents: JVM flags, standard
 * input and output, signals and exit statuses. Read {@link ChildProcess} first. {@link LineMerger}
 * keeps the lines of different ranks apart.
 *
 * <p>Each pipe of a child is copied by a thread of its own. {@link Console} prints the launcher's
 * notes on another, and each {@link SharedOutput} has one that ticks.
 */
package io.muster.bootstrap.process;
