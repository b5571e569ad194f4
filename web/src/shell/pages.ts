// Loaded on demand, and together: a chunk for each would split what they share into many requests.
export { ActivityPage } from "../activity/page";
export { HistoryPage } from "../history/page";
export { InsightsPage } from "../insights/page";
export { Screen } from "../screen/screen";
export { SearchPage } from "../search/page";
export { SettingsPage } from "../settings/page";
export { SourcesPage } from "../sources/page";
export { StartPage } from "../start/page";
