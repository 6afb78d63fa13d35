package io.muster.runtime.checkpoint;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One rank's side of putting a checkpoint on the disk. Each rank writes and syncs its part, and
 * reports to rank 0. With every report in hand, rank 0 publishes the manifest and announces the
 * outcome. A death needs no handling. Wherever a commit stops, either the manifest is published and
 * the checkpoint is whole, or the next commit deletes the files that are left.
 */
public final class Commit {
  private final CheckpointFolder folder;
  private final Inventory inventory;
  private final Proposal proposal;
  private final Port port;
  private final SortedMap<Integer, Report> reports = new TreeMap<>();

  /**
   * What all ranks are to commit.
   *
   * @param previous the last checkpoint of this loop that is known to be sound
   */
  public record Proposal(
      CheckpointName name, LoopIdentity loop, int ranks, @Nullable CheckpointName previous) {}

  /** Holds a part that is on the disk, or else a failure. */
  public record Report(int rank, Manifest.@Nullable Part part, String failure) {}

  /** Where a commit's messages go. */
  public interface Port {
    /** Leads to {@link #onReport} at rank 0. */
    void report(Report report);

    /** Tells every rank why the checkpoint does not count; the reason is empty if it does. */
    void announce(String failure);

    void warn(String message);
  }

  public Commit(Inventory inventory, Proposal proposal, Port port) {
    this.folder = inventory.folder();
    this.inventory = inventory;
    this.proposal = proposal;
    this.port = port;
  }

  public void write(int rank, Snapshot state) {
    Report report;
    try {
      report = new Report(rank, folder.write(proposal.name(), rank, state), "");
    } catch (IOException e) {
      report = new Report(rank, null, "rank " + rank + ": " + CheckpointFolder.describe(e));
    }
    port.report(report);
  }

  public void onReport(Report report) {
    reports.put(report.rank(), report);
    if (reports.size() < proposal.ranks()) {
      return;
    }
    String failure = publish();
    try {
      port.announce(failure);
    } finally {
      // Also if a death has cut the announcement short.
      deleteNeedless(failure.isEmpty());
    }
  }

  private void deleteNeedless(boolean published) {
    try {
      if (published) {
        inventory.onPublished(proposal.name(), proposal.ranks(), proposal.previous());
      } else {
        inventory.onFailed(proposal.name(), proposal.ranks());
      }
    } catch (IOException e) {
      port.warn("cannot delete an old checkpoint: " + CheckpointFolder.describe(e));
    }
  }

  private String publish() {
    for (Report report : reports.values()) {
      if (report.part() == null) {
        return report.failure();
      }
    }
    List<Manifest.Part> parts =
        reports.values().stream().map(report -> Objects.requireNonNull(report.part())).toList();
    try {
      inventory.makeWay();
      folder.publish(new Manifest(Manifest.VERSION, proposal.name(), proposal.loop(), parts));
      return "";
    } catch (IOException e) {
      return CheckpointFolder.describe(e);
    }
  }
}
