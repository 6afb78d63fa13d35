/** Tests programs under faults. Start with {@link io.muster.testkit.MusterTestKit}. */
package io.muster.testkit;
