package io.muster.runtime.checkpoint;

import java.util.List;

/**
 * What tells the checkpoints of one loop from those of any other.
 *
 * @param program the main class
 * @param caller the class that calls the loop
 * @param maxSteps the loop's limit
 */
public record LoopIdentity(String program, List<String> arguments, String caller, long maxSteps) {}
