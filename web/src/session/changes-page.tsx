import { SessionPage } from "./page";

export const ChangesPage = ({ id }: { id: string }) => <SessionPage id={id} view="changes" />;
