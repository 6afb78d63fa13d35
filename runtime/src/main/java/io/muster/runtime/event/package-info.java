/**
 * Waiting and outcomes. {@link Promise} implements the users' {@code Event}, an {@link Operation}
 * is a send, a receive or a collective under way, and {@link Work} is user code to run in the
 * background. Read {@link Driver} first: it defines the locks that the other packages' comments
 * mention, and the only way to wait.
 *
 * <p>Any thread may use a promise. An operation needs its rank's lock, and work runs without a
 * lock.
 */
package io.muster.runtime.event;
