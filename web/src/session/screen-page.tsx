import { SessionPage } from "./page";

export const ScreenPage = ({ id }: { id: string }) => <SessionPage id={id} view="screen" />;
