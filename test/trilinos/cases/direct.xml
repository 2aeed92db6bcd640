<ParameterList name="test_params">
  <ParameterList name="grid.mtx">
    <ParameterList name="Tacho">
      <ParameterList name="tpetra">
        <ParameterList name="single">
          <Parameter name="Scalar" type="string" value="float"/>
        </ParameterList>
        <ParameterList name="double">
          <Parameter name="Scalar" type="string" value="double"/>
        </ParameterList>
        <ParameterList name="complex">
          <Parameter name="Scalar" type="string" value="complex"/>
          <Parameter name="Magnitude" type="string" value="double"/>
        </ParameterList>
      </ParameterList>
      <ParameterList name="solver_params">
        <ParameterList name="Tacho">
          <Parameter name="variant" type="int" value="2"/>
        </ParameterList>
      </ParameterList>
    </ParameterList>
    <ParameterList name="Trigon_Cholesky">
      <ParameterList name="tpetra">
        <ParameterList name="double">
          <Parameter name="Scalar" type="string" value="double"/>
        </ParameterList>
      </ParameterList>
      <ParameterList name="solver_params">
        <ParameterList name="Trigon_Cholesky">
          <Parameter name="Ordering" type="string" value="natural"/>
        </ParameterList>
      </ParameterList>
    </ParameterList>
  </ParameterList>
</ParameterList>
