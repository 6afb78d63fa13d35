package io.muster.bootstrap.control;

import java.util.List;
import java.util.Optional;

/**
 * What all JVMs of a job must have in common. It is a list of names and values, so that any two
 * versions can tell each other how they differ.
 */
public record JobFingerprint(List<Term> terms) {
  /** One thing that must be equal. */
  public record Term(String name, String value) {}

  /** Says why a JVM on these terms cannot be in a job with one on {@code theirs}, if it cannot. */
  public Optional<String> conflict(int jvm, JobFingerprint theirs, int theirJvm) {
    return conflict("JVM " + jvm, theirs, "JVM " + theirJvm);
  }

  /** The same, for JVMs that have no index yet. */
  public Optional<String> conflict(String jvm, JobFingerprint theirs, String theirJvm) {
    for (Term term : theirs.terms) {
      String ours = valueOf(term.name());
      if (!ours.equals(term.value())) {
        return Optional.of(
            "%s and %s differ in %s (%s and %s); start every JVM with the same"
                .formatted(jvm, theirJvm, term.name(), ours, term.value()));
      }
    }
    return Optional.empty();
  }

  private String valueOf(String name) {
    for (Term term : terms) {
      if (term.name().equals(name)) {
        return term.value();
      }
    }
    return "none";
  }
}
