/**
 * Measures where the ranks of one JVM spend their time, for {@code --profile}. Read {@link
 * io.muster.actors.profile.Profiler} first. The ranks' own threads record their calls, and one
 * thread of the launched JVM takes the samples and the snapshots.
 */
package io.muster.actors.profile;
