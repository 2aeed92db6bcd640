<ParameterList name="direct_solve">
  <Parameter name="Side" type="int" value="60"/>
  <Parameter name="Solver" type="string" value="Trigon_Direct"/>
  <ParameterList name="Amesos2">
    <ParameterList name="Trigon_Direct">
      <Parameter name="Device" type="string" value="auto"/>
    </ParameterList>
  </ParameterList>
</ParameterList>
