/**
 * The planned sends and receives behind {@code Communicator.newExchange}. {@link ExchangePlan}
 * checks them once, and {@link ExchangeRun} starts them all and settles when the last one has. Read
 * {@link ExchangeRun} first. Halo exchanges are in the package {@code grid}.
 *
 * <p>The caller's thread makes the plan and starts each run. Whichever thread holds the rank's lock
 * finishes it.
 */
package io.muster.runtime.exchange;
