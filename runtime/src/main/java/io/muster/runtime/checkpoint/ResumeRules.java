package io.muster.runtime.checkpoint;

import io.muster.runtime.settings.Setting;
import java.util.List;
import java.util.Optional;

/**
 * Decides whether a loop may go on from a checkpoint, and gives the reason if it may not.
 *
 * @param chosen whether the user has said which checkpoint to resume from
 */
public record ResumeRules(
    LoopIdentity identity, boolean anyArguments, boolean chosen, boolean redistributes) {
  /** Applies to every checkpoint in the folder, whatever its loop. */
  public Optional<String> forFolder(Manifest manifest) {
    LoopIdentity saved = manifest.loop();
    if (!saved.program().equals(identity.program())) {
      return Optional.of(
          "it belongs to another program, %s, and this is %s"
              .formatted(saved.program(), identity.program()));
    } else if (!anyArguments && !saved.arguments().equals(identity.arguments())) {
      return Optional.of(
          "it was written with other arguments, %s, and these are %s (%s=any allows that)"
              .formatted(
                  oneLine(saved.arguments()),
                  oneLine(identity.arguments()),
                  Setting.CHECKPOINT_ARGUMENTS.key()));
    }
    return Optional.empty();
  }

  private static String oneLine(List<String> arguments) {
    return arguments.toString().replace("\r", "\\r").replace("\n", "\\n");
  }

  /** {@code lastLoop} tells that no checkpoint in the folder builds on this loop's result. */
  public Optional<String> forLoop(Manifest manifest, int ranks, boolean lastLoop) {
    LoopIdentity saved = manifest.loop();
    CheckpointName name = manifest.name();
    if (manifest.version() == 1 && !saved.caller().equals(identity.caller())) {
      return Optional.of(otherCaller(name.loop(), saved));
    } else if (name.position().step() > identity.maxSteps()) {
      return Optional.of(
          "loop %s has made %s steps, and its limit is now %s"
              .formatted(name.loop(), name.position().step(), identity.maxSteps()));
    } else if (saved.maxSteps() != identity.maxSteps() && !lastLoop) {
      return Optional.of(
          "the limit of loop %s has changed from %s steps to %s, but a later loop has built on its result"
              .formatted(name.loop(), saved.maxSteps(), identity.maxSteps()));
    } else if (manifest.parts().size() != ranks && !redistributes) {
      return Optional.of(
          "it was written by %s ranks and this job has %s, but loop %s has no redistribute"
              .formatted(manifest.parts().size(), ranks, name.loop()));
    }
    return Optional.empty();
  }

  String otherCaller(int loop, LoopIdentity saved) {
    return "it belongs to another program, whose loop %s is in %s, and this one is in %s"
        .formatted(loop, saved.caller(), identity.caller());
  }

  /** Tells whether the program's code is known to have changed since the checkpoint. */
  public boolean hasOtherCode(Manifest manifest) {
    String saved = manifest.loop().code();
    return !saved.isEmpty() && !identity.code().isEmpty() && !saved.equals(identity.code());
  }

  /** Tells whether the loop is known to capture other values than it did at the checkpoint. */
  public boolean hasOtherCaptures(Manifest manifest) {
    return manifest.version() > 1
        && !manifest.loop().captures().direct().equals(identity.captures().direct());
  }

  /** Tells whether it is the result of a loop that ended at a limit which has since been raised. */
  public boolean goesOnPast(Manifest manifest) {
    Position position = manifest.name().position();
    return position.finished()
        && position.step() == manifest.loop().maxSteps()
        && position.step() < identity.maxSteps();
  }
}
