package io.muster.runtime.run;

/**
 * Where a thread stands in the user's code.
 *
 * @param line the innermost line of that code, or empty
 * @param call what that line has called, if Muster is making other calls on its behalf; or empty
 */
public record Whereabouts(String line, String call) {
  public static final Whereabouts UNKNOWN = new Whereabouts("", "");
}
