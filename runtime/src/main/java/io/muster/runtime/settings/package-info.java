/**
 * The {@code muster.*} settings. {@link Setting} lists each one with its default and the values
 * that it takes, so read it first, and add a new setting there. {@link Settings} holds one job's
 * checked values.
 *
 * <p>Both are immutable, so any thread may use them.
 */
package io.muster.runtime.settings;
