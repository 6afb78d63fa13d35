/**
 * Tests programs under faults. A kit runs a whole job inside the test's JVM, and kills, pauses,
 * partitions or delays parts of it. Read {@link io.muster.testkit.MusterTestKit} first.
 *
 * <p>The test's thread drives the kit and waits for each run. The ranks run on their own threads,
 * as in a real job. A fault that is set for a call happens on the thread that makes that call, and
 * one timer thread stands in for the failure detector.
 */
package io.muster.testkit;
