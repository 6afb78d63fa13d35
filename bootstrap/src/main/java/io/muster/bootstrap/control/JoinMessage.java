package io.muster.bootstrap.control;

import io.muster.runtime.membership.Admissions;

/**
 * What is said at the port of a JVM in an elastic job: one request and one answer to a connection.
 * All but {@code Apply} and {@code Answered} never change, so that any version can refuse any
 * other.
 */
public sealed interface JoinMessage {
  String PURPOSE = "join";

  /**
   * Sent, and answered, by a JVM that is looking for the job.
   *
   * @param isSeed whether it may found the job
   */
  record Searching(String endpoint, boolean isSeed) implements JoinMessage {}

  /** Sent, and answered, by a member. */
  record InJob(String endpoint, String jobId, JobFingerprint terms) implements JoinMessage {}

  /** The answer of a JVM on its way into or out of a job. */
  record Busy() implements JoinMessage {}

  record Apply(String jobId, Admissions.Applicant applicant) implements JoinMessage {}

  record Answered(Admissions.Answer answer) implements JoinMessage {}

  record Refused(String reason) implements JoinMessage {}
}
