package io.github.dockerdigest.settings;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Generates the tables of docs/settings.md. {@code scripts/reference} runs it. */
public final class SettingsPage {
  private SettingsPage() {}

  public static void main(String[] arguments) throws IOException {
    Path page = Path.of(arguments[0]);
    Files.writeString(page, withCurrentTables(Files.readString(page)));
  }

  static String withCurrentTables(String page) {
    List<Setting<?>> others =
        Setting.ALL.stream().filter(setting -> !Setting.POLICY.contains(setting)).toList();
    return withTable(withTable(page, "Key", Setting.POLICY), "Setting", others);
  }

  private static String withTable(String page, String heading, List<Setting<?>> settings) {
    String header = "| " + heading + " | Default | Meaning |\n|---|---|---|\n";
    Matcher table = Pattern.compile(Pattern.quote(header) + "(\\|.*\n)*").matcher(page);
    if (!table.find()) {
      throw new IllegalArgumentException("The page has no table that starts with " + header);
    }
    String rows =
        settings.stream()
            .sorted(Comparator.comparing(Setting::name))
            .map(setting -> row(setting, table.group()))
            .collect(Collectors.joining());
    return page.substring(0, table.start()) + header + rows + page.substring(table.end());
  }

  /** A name keeps the link that it has in the old table, as the definitions know no pages. */
  private static String row(Setting<?> setting, String oldTable) {
    String name = "`" + setting.name() + "`";
    Matcher link = Pattern.compile("\\[" + name + "]\\(.*?\\)").matcher(oldTable);
    return "| %s | %s| %s |\n"
        .formatted(
            link.find() ? link.group() : name,
            setting.defaultValue().isEmpty() ? "" : "`" + setting.defaultValue() + "` ",
            setting.help().replaceAll("(?<= )'(.*?)'", "`$1`").replace(" Repeatable.", ""));
  }
}
