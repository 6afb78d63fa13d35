package io.muster.runtime.run;

import io.muster.runtime.control.Tokens;
import io.muster.runtime.group.Death;
import io.muster.runtime.status.RankReport;
import io.muster.runtime.status.StatusMessage;
import io.muster.runtime.status.StatusTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;

/** Gathers the reports of all JVMs for {@code Job.status}. Guarded by the runtime's lock. */
public final class StatusQueries {
  private final Engine engine;
  private final Tokens<Query> open = new Tokens<>();

  /**
   * One request for the job's status. Its caller waits a while for {@link #answered}, then calls
   * {@link #finish}.
   */
  public static final class Query {
    private final List<RankReport> reports = new ArrayList<>();
    private final Set<Integer> awaited = new TreeSet<>();
    private final CountDownLatch answered = new CountDownLatch(1);
    private int id;

    public CountDownLatch answered() {
      return answered;
    }
  }

  public StatusQueries(Engine engine) {
    this.engine = engine;
  }

  public Query begin() {
    Query query = new Query();
    query.id = open.add(query);
    query.awaited.addAll(engine.roster().live());
    engine.roster().live().forEach(jvm -> engine.sendControl(jvm, new StatusMessage.Ask(query.id)));
    return query;
  }

  public void onMessage(int source, StatusMessage message) {
    if (message instanceof StatusMessage.Ask ask) {
      RankReports.gather(
          engine,
          reports -> engine.sendControl(source, new StatusMessage.Answer(ask.query(), reports)));
    } else if (message instanceof StatusMessage.Answer answer) {
      Query query = open.get(answer.query());
      if (query != null && query.awaited.remove(source)) {
        query.reports.addAll(answer.reports());
        if (query.awaited.isEmpty()) {
          query.answered.countDown();
        }
      }
    }
  }

  public String finish(Query query) {
    open.remove(query.id);
    List<String> absent = new ArrayList<>();
    for (int jvm : query.awaited) {
      List<Integer> ids = engine.roster().serving().getOrDefault(jvm, List.of());
      String ranks = ids.isEmpty() ? "new" : StatusTable.ranks(ids);
      absent.add(
          "JVM %s on %s (%s) does not answer".formatted(jvm, engine.host().hostOf(jvm), ranks));
    }
    Map<Death, List<Integer>> lost = new LinkedHashMap<>();
    engine
        .roster()
        .lostRanks()
        .forEach((id, death) -> lost.computeIfAbsent(death, unused -> new ArrayList<>()).add(id));
    lost.forEach(
        (death, ids) ->
            absent.add(
                "%s on %s: gone (%s)"
                    .formatted(
                        StatusTable.ranks(ids), engine.host().hostOf(death.jvm()), death.how())));
    return StatusTable.render(query.reports, absent);
  }
}
