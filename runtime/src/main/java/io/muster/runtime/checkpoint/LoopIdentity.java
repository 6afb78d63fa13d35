package io.muster.runtime.checkpoint;

import java.util.List;

/**
 * What tells the checkpoints of one loop from those of any other. A checkpoint of version 1 has
 * only the program, its arguments, the caller and the limit.
 *
 * @param program the main class
 * @param code a fingerprint of the program's code
 * @param run which of the job's runs this is, if they may share the folder, and otherwise 0
 * @param name what the program calls the loop, or empty
 * @param caller the class that calls the loop
 * @param site a hash of the program's stack at that call, which means nothing in other code
 * @param maxSteps the loop's limit
 * @param captures those that all ranks have in common
 * @param contents a hash of the rest that rank 0's functions could reach, such as arrays
 * @param position the number after that of the furthest loop which the job had called in the folder
 *     before this one; the job had left out the stored loops from there on
 */
public record LoopIdentity(
    String program,
    List<String> arguments,
    String code,
    long run,
    String name,
    String caller,
    long site,
    long maxSteps,
    Captures captures,
    long contents,
    int position) {

  /** For a loop of which no more is known than version 1 stored. */
  public LoopIdentity(String program, List<String> arguments, String caller, long maxSteps) {
    this(program, arguments, "", 0, "", caller, 0, maxSteps, Captures.NONE, 0, 0);
  }

  public LoopIdentity at(int position) {
    return new LoopIdentity(
        program, arguments, code, run, name, caller, site, maxSteps, captures, contents, position);
  }
}
