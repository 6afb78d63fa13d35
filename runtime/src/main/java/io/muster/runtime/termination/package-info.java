/**
 * Finds the moment when nothing of a run can move, which is its end or a deadlock, and decides
 * whether the run has failed. Read {@link TerminationDetector} first. Its counterpart in each JVM
 * is {@code run.TerminationVoter}.
 *
 * <p>It runs on whichever thread holds the JVM's lock, when a message, a death or a tick arrives.
 */
package io.muster.runtime.termination;
