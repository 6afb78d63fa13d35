package io.muster.runtime.status;

import io.muster.runtime.matching.Tokens;
import io.muster.runtime.run.Engine;
import io.muster.runtime.run.Reports;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;

/** Gathers the reports of all JVMs for {@code Job.status}. Guarded by the runtime's lock. */
public final class Surveys {
  private final Engine engine;
  private final Tokens<Survey> open = new Tokens<>();

  /** One asking. Its caller waits a while for {@link #answered}, then calls {@link #finish}. */
  public static final class Survey {
    private final List<RankReport> reports = new ArrayList<>();
    private final Set<Integer> awaited = new TreeSet<>();
    private final CountDownLatch answered = new CountDownLatch(1);
    private int id;

    public CountDownLatch answered() {
      return answered;
    }
  }

  public Surveys(Engine engine) {
    this.engine = engine;
  }

  public Survey begin() {
    Survey survey = new Survey();
    survey.id = open.add(survey);
    survey.awaited.addAll(engine.roster().live());
    engine.roster().live().forEach(jvm -> engine.signal(jvm, new StatusSignal.Ask(survey.id)));
    return survey;
  }

  public void onSignal(int source, StatusSignal signal) {
    if (signal instanceof StatusSignal.Ask ask) {
      engine.signal(source, new StatusSignal.Answer(ask.survey(), Reports.of(engine)));
    } else if (signal instanceof StatusSignal.Answer answer) {
      Survey survey = open.get(answer.survey());
      if (survey != null && survey.awaited.remove(source)) {
        survey.reports.addAll(answer.reports());
        if (survey.awaited.isEmpty()) {
          survey.answered.countDown();
        }
      }
    }
  }

  public String finish(Survey survey) {
    open.remove(survey.id);
    List<String> unanswered = new ArrayList<>();
    for (int jvm : survey.awaited) {
      // The roster knows the ranks of the founders only.
      List<Integer> ids = engine.roster().idsOf(jvm);
      String ranks = ids.isEmpty() ? "spawned" : StatusTable.ranks(ids);
      unanswered.add(
          "JVM %d on %s (%s) does not answer".formatted(jvm, engine.host().hostOf(jvm), ranks));
    }
    return StatusTable.render(survey.reports, unanswered);
  }
}
