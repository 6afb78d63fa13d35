/**
 * Runs the ranks' programs, and brings each rank its failure notices in order. Read {@link
 * RankActor} first; there is one for each rank.
 *
 * <p>The actors run on Pekko's dispatcher, and never run user code. {@link Executions} runs each
 * program on a user thread.
 */
package io.muster.actors.rank;
